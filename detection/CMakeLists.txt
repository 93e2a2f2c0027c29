facetrackd_library(detection
  SOURCES image.cpp
  PUBLIC facetrackd::models
  PRIVATE fmt::fmt)
