facetrackd_library(test_support
  SOURCES cascades.cpp files.cpp images.cpp
  PUBLIC facetrackd::detection
  PRIVATE fmt::fmt pugixml::pugixml)
