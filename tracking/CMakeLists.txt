facetrackd_library(tracking
  SOURCES
    face_template.cpp match_arithmetic.cpp patch.cpp reference_backend.cpp reference_matcher.cpp
    track.cpp tracker.cpp window.cpp
  PUBLIC facetrackd::detection)
