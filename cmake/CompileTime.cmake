# Spends the compiler's time only where the program spends its own. Include it after the targets.

# These touch no pixels, and are mostly JSON and text.
set(cold_targets facetrackd facetrackd_delivery facetrackd_service facetrackd_web)
set(daemon_targets ${cold_targets} facetrackd_outputs facetrackd_pipeline facetrackd_video)

if(NOT FACETRACKD_SANITIZE)
  foreach(target IN LISTS cold_targets)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
  return()
endif()

# Only here, so that the ordinary build still finds a missing #include.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PRIVATE spdlog::spdlog)
target_compile_options(precompiled PRIVATE -O0)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <condition_variable> <deque> <filesystem> <fstream> <future> <map> <random> <set>
  <span> <thread> <variant> <nlohmann/json.hpp> <spdlog/spdlog.h>)
# The sanitized tests run neither a GPU nor the trainer.
foreach(target IN LISTS daemon_targets ITEMS facetrackd_gpu facetrackd_training)
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE spdlog::spdlog)
  target_precompile_headers(${target} REUSE_FROM precompiled)
endforeach()
# The loops over pixels.
set_source_files_properties(daemon/video/luma.cpp DIRECTORY daemon/video
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
