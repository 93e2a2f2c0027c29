facetrackd_library(webhook COLD
  PUBLIC facetrackd::outputs
  PRIVATE facetrackd::http_client PkgConfig::libcurl)
