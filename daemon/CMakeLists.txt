# Each folder may use only those before it.
foreach(folder opencv video pipeline pictures anonymizer events status http_client outputs web
    cluster service cli)
  add_subdirectory(${folder})
endforeach()

add_executable(facetrackd main.cpp)
target_link_libraries(facetrackd PRIVATE facetrackd::arguments)
# It finds the OpenCV module where that is installed or, in a build, beside itself.
set_target_properties(facetrackd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH "$ORIGIN/../lib/facetrackd;$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
