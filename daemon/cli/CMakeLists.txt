add_executable(facetrackd
  bench_cameras.cpp bench_detect.cpp bench_support.cpp bench_track.cpp
  calibrate_command.cpp command_line.cpp detect_command.cpp detection_csv.cpp
  main.cpp mot_file.cpp progress.cpp run_command.cpp single_camera.cpp still_scanner.cpp
  stop_signals.cpp track_command.cpp)
target_link_libraries(facetrackd
  PRIVATE facetrackd::pipeline CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS FACETRACKD_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O1)  # CLI11 is slow to optimise, and runs once
set_target_properties(facetrackd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
