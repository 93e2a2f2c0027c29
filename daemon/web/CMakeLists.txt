pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
set(embedded_entries "")
foreach(file IN LISTS page_files ITEMS ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND embedded_entries "{\"${name}\", R\"file(${text})file\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(page_files.cpp.in page_files.cpp @ONLY)

facetrackd_library(web
  SOURCES
    access.cpp api.cpp connection.cpp event_feed.cpp http.cpp listener.cpp metrics.cpp
    pictures.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp
  PUBLIC facetrackd::pipeline
  PRIVATE
    fmt::fmt nlohmann_json::nlohmann_json PkgConfig::httplib PkgConfig::prometheus spdlog::spdlog)
facetrackd_tell_version(metrics.cpp)
