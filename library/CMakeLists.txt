facetrackd_library(library COLD PUBLIC facetrackd::scanning facetrackd::cuda)

# libfacetrackd.so, which exports facetrackd.h and nothing else.
add_library(shared_library SHARED $<TARGET_OBJECTS:facetrackd_library>)
target_link_libraries(shared_library PRIVATE facetrackd::scanning)
target_include_directories(shared_library INTERFACE $<INSTALL_INTERFACE:include>)
# Threads keep scratch memory whose destructors are in it, so it is never unloaded.
target_link_options(shared_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--as-needed,-z,nodelete)
set_target_properties(shared_library PROPERTIES OUTPUT_NAME facetrackd EXPORT_NAME facetrackd
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# pip is building a wheel, and adds the Python files by itself.
if(SKBUILD)
  install(TARGETS shared_library DESTINATION facetrackd)
  return()
endif()
set_target_properties(shared_library PROPERTIES SOVERSION 1)

# The Python package, for PYTHONPATH.
file(GLOB modules CONFIGURE_DEPENDS python/facetrackd/*.py python/facetrackd/py.typed)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/facetrackd)
foreach(file IN LISTS modules ITEMS ${CMAKE_CURRENT_BINARY_DIR}/libfacetrackd.so)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/python/facetrackd/${name} SYMBOLIC)
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(facetrackd-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(facetrackd.pc.in facetrackd.pc @ONLY)

install(TARGETS shared_library EXPORT facetrackd
  LIBRARY DESTINATION lib COMPONENT library NAMELINK_COMPONENT development)
install(FILES ../LICENSE DESTINATION share/doc/libfacetrackd1 COMPONENT library)
install(FILES facetrackd.h DESTINATION include COMPONENT development)
install(FILES ../docs/library.md ../LICENSE DESTINATION share/doc/libfacetrackd-dev
  COMPONENT development)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/facetrackd.pc DESTINATION lib/pkgconfig
  COMPONENT development)
install(EXPORT facetrackd NAMESPACE facetrackd:: FILE facetrackd-targets.cmake
  DESTINATION lib/cmake/facetrackd COMPONENT development)
install(FILES facetrackd-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/facetrackd-config-version.cmake
  DESTINATION lib/cmake/facetrackd COMPONENT development)
