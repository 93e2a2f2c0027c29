find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

facetrackd_library(gpu
  SOURCES
    bank_order.cpp device_detector.cpp nvml.cpp packed_cascade.cpp packed_ilbp.cpp program_cache.cpp
    pyramid_layout.cpp stage_source.cpp tile_shape.cpp
    opencl/api.cpp opencl/compiler.cpp opencl/context.cpp opencl/detector.cpp opencl/devices.cpp
    opencl/frames.cpp opencl/ilbp_scanner.cpp opencl/matcher.cpp opencl/opencl_backend.cpp
    opencl/scorer.cpp opencl/tree_scanner.cpp
  PUBLIC facetrackd::tracking
  PRIVATE fmt::fmt spdlog::spdlog Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(facetrackd_gpu SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})

# Defines one of the functions of embedded_files.h.
function(embed_files function)
  set(entries "")
  foreach(name IN LISTS ARGN)
    file(READ ${name} text)
    string(APPEND entries "{\"gpu/${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
  endforeach()
  configure_file(embedded_files.cpp.in ${function}.cpp @ONLY)
  target_sources(facetrackd_gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()

file(GLOB kernels RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS opencl/kernels/*.cl)
embed_files(opencl_sources ${kernels})

if(NOT FACETRACKD_HAVE_CUDA)
  target_sources(facetrackd_gpu PRIVATE without_cuda.cpp)
  return()
endif()

# NVRTC compiles these again, around each model's first stages.
embed_files(cuda_headers
  device_tables.h cuda/exact_window.cuh cuda/features.cuh cuda/flat_index.cuh
  cuda/integral_tables.cuh cuda/scan_arguments.h cuda/table_window.cuh cuda/tile.cuh
  cuda/tile_scan.cuh cuda/warp.cuh)

target_sources(facetrackd_gpu PRIVATE
  cuda/cuda_backend.cpp cuda/cuda_detector.cpp cuda/cuda_inlet.cpp cuda/cuda_matcher.cpp
  cuda/cuda_scorer.cu cuda/device_cascade.cpp cuda/device_frame.cpp cuda/ilbp_scanner.cu
  cuda/luma_kernel.cu cuda/match_kernel.cu cuda/nvrtc_compiler.cpp cuda/pyramid.cu cuda/runtime.cpp
  cuda/scan_kernel.cpp cuda/specialised_source.cpp cuda/table_kernels.cu)
target_link_libraries(facetrackd_gpu PRIVATE CUDA::cudart_static)
target_compile_definitions(facetrackd_gpu
  PRIVATE FACETRACKD_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
