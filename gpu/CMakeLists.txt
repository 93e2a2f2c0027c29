facetrackd_library(gpu
  SOURCES
    bank_order.cpp packed_cascade.cpp program_cache.cpp pyramid_layout.cpp stage_source.cpp
    tile_shape.cpp
  PUBLIC facetrackd::tracking
  PRIVATE fmt::fmt spdlog::spdlog Threads::Threads ${CMAKE_DL_LIBS})

if(NOT FACETRACKD_HAVE_CUDA)
  target_sources(facetrackd_gpu PRIVATE without_cuda.cpp)
  return()
endif()

# NVRTC compiles these again, around each model's first stages.
set(run_time_headers
  gpu/device_tables.h gpu/cuda/exact_window.cuh gpu/cuda/features.cuh gpu/cuda/flat_index.cuh
  gpu/cuda/integral_tables.cuh gpu/cuda/scan_arguments.h gpu/cuda/table_window.cuh
  gpu/cuda/tile.cuh gpu/cuda/tile_scan.cuh gpu/cuda/warp.cuh)
set(embedded_entries "")
foreach(header IN LISTS run_time_headers)
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(APPEND embedded_entries "{\"${header}\", R\"header(${text})header\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
endforeach()
configure_file(cuda/embedded_headers.cpp.in embedded_headers.cpp @ONLY)

target_sources(facetrackd_gpu PRIVATE
  cuda/cuda_backend.cpp cuda/cuda_detector.cpp cuda/cuda_inlet.cpp cuda/cuda_matcher.cpp
  cuda/cuda_scorer.cu cuda/energy_meter.cpp cuda/luma_kernel.cu
  cuda/device_cascade.cpp cuda/device_frame.cpp cuda/match_kernel.cu cuda/nvrtc_compiler.cpp
  cuda/pyramid.cu cuda/runtime.cpp cuda/scan_kernel.cpp cuda/specialised_source.cpp
  cuda/table_kernels.cu ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp)
target_link_libraries(facetrackd_gpu PRIVATE CUDA::cudart_static)
target_compile_definitions(facetrackd_gpu
  PRIVATE FACETRACKD_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
