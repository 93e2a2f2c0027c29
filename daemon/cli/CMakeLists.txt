facetrackd_library(mot_file SOURCES mot_file.cpp PRIVATE fmt::fmt)

add_executable(facetrackd
  bench_cameras.cpp bench_detect.cpp bench_support.cpp bench_track.cpp calibrate_command.cpp
  checkup.cpp checkup_paths.cpp command_line.cpp detect_command.cpp detection_csv.cpp doctor_command.cpp
  exit_guard.cpp log.cpp main.cpp manual.cpp progress.cpp run_command.cpp service_commands.cpp
  single_camera.cpp still_scanner.cpp stop_signals.cpp track_command.cpp)
target_link_libraries(facetrackd PRIVATE
  facetrackd::gpu facetrackd::mot_file facetrackd::service
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS FACETRACKD_VERSION="${PROJECT_VERSION}")
set_target_properties(facetrackd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
