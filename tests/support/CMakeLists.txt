facetrackd_library(test_support
  SOURCES cascades.cpp files.cpp images.cpp scenes.cpp searches.cpp
  PUBLIC facetrackd::tracking
  PRIVATE fmt::fmt pugixml::pugixml)
set_source_files_properties(cascades.cpp PROPERTIES
  COMPILE_DEFINITIONS FACETRACKD_PROJECT_MODELS="${PROJECT_SOURCE_DIR}/models")

facetrackd_library(equality_cases
  SOURCES equality_cases.cpp
  PRIVATE facetrackd::test_support facetrackd::video GTest::gtest)
target_compile_options(facetrackd_equality_cases PRIVATE -O1)
