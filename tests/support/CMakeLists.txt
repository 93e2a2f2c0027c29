facetrackd_library(test_support
  SOURCES files.cpp
  PUBLIC facetrackd::detection)
