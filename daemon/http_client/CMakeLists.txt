facetrackd_library(http_client COLD PRIVATE PkgConfig::libcurl)
