pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto)

facetrackd_library(delivery
  SOURCES courier.cpp mqtt.cpp mqtt_session.cpp mqtt_topics.cpp spool.cpp webhook.cpp
  PUBLIC facetrackd::pipeline
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::curl PkgConfig::mosquitto spdlog::spdlog)
facetrackd_tell_version(mqtt_topics.cpp webhook.cpp)
