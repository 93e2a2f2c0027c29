# facetrackd_library(NAME SOURCES ... [PUBLIC libs ...] [PRIVATE libs ...]) defines facetrackd::NAME.
function(facetrackd_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(facetrackd_${name} STATIC ${arg_SOURCES})
  add_library(facetrackd::${name} ALIAS facetrackd_${name})
  target_include_directories(facetrackd_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(facetrackd_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# facetrackd_test(NAME SOURCES ... LIBRARIES ...) defines the GoogleTest program NAME_test.
function(facetrackd_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test
    PRIVATE ${arg_LIBRARIES} facetrackd::test_support GTest::gmock_main fmt::fmt)
  # Optimising test bodies costs more time than it saves.
  target_compile_options(${name}_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # As one source, since most of each one's time goes on GoogleTest's headers.
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 300)
endfunction()

# Defines FACETRACKD_VERSION for these sources alone, so that a new version recompiles little.
function(facetrackd_tell_version)
  set_source_files_properties(${ARGN} PROPERTIES
    COMPILE_DEFINITIONS FACETRACKD_VERSION="${PROJECT_VERSION}")
endfunction()
