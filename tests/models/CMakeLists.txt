facetrackd_test(models
  SOURCES cascade_xml_test.cpp ilbp_xml_test.cpp illumination_test.cpp stock_models_test.cpp
  LIBRARIES facetrackd::models)
