facetrackd_library(models
  SOURCES
    cascade.cpp cascade_xml.cpp ilbp_xml.cpp illumination.cpp illumination_file.cpp mirror.cpp
    stock_models.cpp xml_element.cpp
  PRIVATE fmt::fmt pugixml::pugixml yaml-cpp)

# Beside the built program, which finds it by its short name. It is for research only, so it is
# not installed.
configure_file(ilbp_frontalface.xml ${PROJECT_BINARY_DIR}/models/ COPYONLY)
