find_package(GTest REQUIRED)
include(GoogleTest)
find_opencv_modules(core imgcodecs imgproc objdetect)

foreach(folder support network_writer base models detection tracking engine gpu config)
  add_subdirectory(${folder})
endforeach()
foreach(folder video pipeline pictures anonymizer events outputs web cluster cli)
  add_subdirectory(daemon/${folder})
endforeach()
add_subdirectory(end_to_end)
add_subdirectory(library)

add_test(NAME layers COMMAND ${FACETRACKD_PYTHON} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
set_tests_properties(layers PROPERTIES ENVIRONMENT FACETRACKD_LAYERS=${PROJECT_BINARY_DIR}/layers)

add_test(NAME crowd_score
  COMMAND ${FACETRACKD_PYTHON} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_crowd_score.py)
