facetrackd_library(models
  SOURCES
    cascade.cpp cascade_xml.cpp illumination.cpp illumination_file.cpp mirror.cpp stock_models.cpp
    xml_element.cpp
  PRIVATE fmt::fmt pugixml::pugixml yaml-cpp)
