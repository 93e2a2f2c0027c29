facetrackd_library(service COLD
  PUBLIC facetrackd::web facetrackd::cluster facetrackd_all_outputs
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::libsystemd)
