facetrackd_library(cluster COLD
  PUBLIC facetrackd::status facetrackd::http_client
  PRIVATE nlohmann_json::nlohmann_json)
