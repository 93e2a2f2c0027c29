pkg_check_modules(xcb REQUIRED IMPORTED_TARGET xcb)

facetrackd_library(outputs
  SOURCES
    canvas.cpp digest.cpp event_bus.cpp event_formatter.cpp event_writer.cpp line_file.cpp
    modes_picture.cpp mosaic.cpp overlay.cpp pixelate.cpp preview_window.cpp printable.cpp
    rotating_file.cpp shot_store.cpp trails.cpp trouble.cpp whole_file.cpp
  PUBLIC facetrackd::video
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenCV::core OpenCV::highgui PkgConfig::cairo
    PkgConfig::crypto PkgConfig::xcb spdlog::spdlog Threads::Threads)
