facetrackd_library(test_support
  SOURCES cascades.cpp files.cpp images.cpp scenes.cpp searches.cpp
  PUBLIC facetrackd::tracking
  PRIVATE fmt::fmt pugixml::pugixml)
