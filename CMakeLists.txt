cmake_minimum_required(VERSION 3.25)
project(facetrackd VERSION 0.1.0 LANGUAGES CXX)

option(FACETRACKD_TESTS "Build the tests and the benchmarks' programs" ON)
option(FACETRACKD_WERROR "Treat compiler warnings as errors" OFF)
set(FACETRACKD_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")

include(cmake/Compilers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each folder may use only those before it.
add_subdirectory(models)
add_subdirectory(detection)
add_subdirectory(tracking)
add_subdirectory(gpu)
add_subdirectory(config)
add_subdirectory(daemon)

if(FACETRACKD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
