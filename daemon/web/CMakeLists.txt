facetrackd_library(web COLD
  PUBLIC facetrackd::outputs facetrackd::history facetrackd::http_client
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::libmicrohttpd
    PkgConfig::prometheus-cpp-core)

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS page/*)
facetrackd_embed(web page_files ${page_files} ${CHART_JS} ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
