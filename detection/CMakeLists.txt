facetrackd_library(detection
  SOURCES
    cascade_window.cpp grouping.cpp image.cpp integral.cpp reference_detector.cpp resize.cpp
    scan_plan.cpp
  PUBLIC facetrackd::models
  PRIVATE fmt::fmt)
