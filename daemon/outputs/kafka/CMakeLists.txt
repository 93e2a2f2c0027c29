facetrackd_library(kafka COLD PUBLIC facetrackd::outputs
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::rdkafka)
