# What the fuzzers and tests reach without the program.
facetrackd_library(file_readers
  SOURCES box_list.cpp mot_file.cpp rapl.cpp
  PRIVATE facetrackd::config fmt::fmt)

add_executable(facetrackd
  bench_cameras.cpp bench_detect.cpp bench_support.cpp bench_track.cpp calibrate_command.cpp
  checkup.cpp checkup_gpu.cpp checkup_paths.cpp command_line.cpp detect_command.cpp
  detection_csv.cpp doctor_command.cpp energy_meter.cpp exit_guard.cpp log.cpp main.cpp manual.cpp
  media_folder.cpp progress.cpp run_command.cpp service_commands.cpp single_camera.cpp
  still_scanner.cpp stop_signals.cpp track_command.cpp train_command.cpp training_material.cpp)
target_link_libraries(facetrackd PRIVATE
  facetrackd::file_readers facetrackd::gpu facetrackd::service facetrackd::training
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
facetrackd_tell_version(command_line.cpp)
set_target_properties(facetrackd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
