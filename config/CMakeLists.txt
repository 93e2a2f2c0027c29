facetrackd_library(config
  SOURCES field.cpp keys.cpp load.cpp mistakes.cpp named_files.cpp names.cpp output_keys.cpp
    source.cpp text.cpp vision.cpp vision_keys.cpp yaml_lines.cpp yaml_tree.cpp
  PUBLIC facetrackd::detection
  PRIVATE fmt::fmt yaml-cpp)
