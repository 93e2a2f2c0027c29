facetrackd_test(outputs
  SOURCES
    event_bus_test.cpp event_formatter_test.cpp event_writer_test.cpp overlay_test.cpp
    preview_test.cpp running_wait_test.cpp
  LIBRARIES facetrackd::outputs nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(outputs_test
  PRIVATE FACETRACKD_EVENT_SCHEMA="${PROJECT_SOURCE_DIR}/docs/events.schema.json")
