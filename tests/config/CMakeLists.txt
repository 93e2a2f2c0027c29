facetrackd_test(config
  SOURCES load_test.cpp mistakes_test.cpp service_test.cpp vision_test.cpp
  LIBRARIES facetrackd::config)
target_compile_definitions(config_test
  PRIVATE FACETRACKD_EXAMPLE_CONFIG="${PROJECT_SOURCE_DIR}/config/example.yaml")
