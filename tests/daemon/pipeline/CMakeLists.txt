facetrackd_test(pipeline
  SOURCES cadence_test.cpp inbox_test.cpp live_view_test.cpp pipeline_test.cpp
    scan_governor_test.cpp
  LIBRARIES facetrackd::file_readers facetrackd::pipeline PkgConfig::libav)
