facetrackd_library(config
  SOURCES
    addresses.cpp field.cpp keys.cpp load.cpp mistakes.cpp named_files.cpp names.cpp
    network_keys.cpp output_keys.cpp shape_keys.cpp source.cpp text.cpp vision.cpp vision_keys.cpp
    yaml_lines.cpp yaml_tree.cpp
  PUBLIC facetrackd::tracking
  PRIVATE fmt::fmt yaml-cpp)
