pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

facetrackd_library(service
  SOURCES
    control_client.cpp control_server.cpp notifier.cpp outputs.cpp reloader.cpp service.cpp
    status.cpp
  PUBLIC facetrackd::pipeline
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::systemd spdlog::spdlog)
