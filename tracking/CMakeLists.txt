facetrackd_library(tracking PUBLIC facetrackd::detection PRIVATE Eigen3::Eigen PkgConfig::libhwy)
facetrackd_simd_sources(matching/cell_sampler.cpp matching/look_arithmetic.cpp
  matching/window_cost.cpp)
