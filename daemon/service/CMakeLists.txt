pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

facetrackd_library(service
  SOURCES
    control_client.cpp control_server.cpp notifier.cpp outputs.cpp reloader.cpp service.cpp
  PUBLIC facetrackd::delivery facetrackd::web
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::systemd spdlog::spdlog)
