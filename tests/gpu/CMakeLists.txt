facetrackd_test(gpu
  SOURCES detector_test.cpp matcher_test.cpp opencl_test.cpp packing_test.cpp program_cache_test.cpp
  LIBRARIES facetrackd::equality_cases facetrackd::gpu facetrackd::video)
target_include_directories(gpu_test SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})

if(FACETRACKD_HAVE_CUDA)
  target_sources(gpu_test PRIVATE cuda_luma_test.cpp cuda_pyramid_test.cpp nvrtc_test.cpp tile_integrals.cu)
  target_link_libraries(gpu_test PRIVATE CUDA::cudart_static)
endif()
