facetrackd_library(pipeline
  SOURCES
    camera_monitor.cpp camera_tracking.cpp darkroom.cpp detector_set.cpp event_publisher.cpp
    inbox.cpp intake.cpp live_view.cpp open_backend.cpp pipeline.cpp scan_governor.cpp
    shot_taker.cpp status.cpp
  PUBLIC facetrackd::outputs facetrackd::tracking facetrackd::video
  PRIVATE facetrackd::gpu fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
