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

# Reading headers takes most of the time, so each library's sources are compiled as one. Only here,
# so that the ordinary build stays quick after an edit.
set(pixel_targets facetrackd_detection facetrackd_tracking)
set(reader_targets facetrackd_config facetrackd_file_readers facetrackd_models)
# The sanitized tests run neither a GPU nor the trainer.
set(unoptimised_targets ${daemon_targets} facetrackd_gpu facetrackd_training)
set_target_properties(${pixel_targets} ${reader_targets} ${unoptimised_targets}
  PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

foreach(target IN LISTS unoptimised_targets)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

# The loops over pixels. A file with options of its own is compiled alone.
set_source_files_properties(daemon/video/luma.cpp DIRECTORY daemon/video
  PROPERTIES COMPILE_OPTIONS -O1)

# Highway includes each of these again for every target.
set(simd_sources
  detection/cpu/ilbp_scan.cpp detection/cpu/tile.cpp detection/cpu/tile_resize.cpp
  detection/cpu/tile_scan.cpp tracking/cpu/window_cost.cpp)
set_source_files_properties(${simd_sources} DIRECTORY detection tracking
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its emulated vectors are the slowest to compile. On such a host only the C++ tests run them.
include(CheckCXXSourceRuns)
check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx2"); }]] HOST_HAS_AVX2)
if(HOST_HAS_AVX2 AND NOT FACETRACKD_TESTS)
  set_source_files_properties(${simd_sources} DIRECTORY detection tracking
    PROPERTIES COMPILE_OPTIONS "-march=haswell;-maes")
endif()

# Its program_source() is not the ILBP scanner's.
set_source_files_properties(gpu/opencl/matcher.cpp DIRECTORY gpu
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
