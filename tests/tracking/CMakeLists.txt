facetrackd_test(tracking
  SOURCES
    assignment_test.cpp calibration_test.cpp counting_test.cpp field_faults_test.cpp
    matcher_test.cpp backends_test.cpp tracker_test.cpp
  LIBRARIES facetrackd::tracking PkgConfig::hwy)
