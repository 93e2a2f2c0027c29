find_package(Eigen3 3.4 REQUIRED NO_MODULE)

facetrackd_library(tracking
  SOURCES
    appearance.cpp assignment.cpp calibrator.cpp clustering.cpp counting.cpp face_covers.cpp
    face_memory.cpp follower.cpp host_backends.cpp match_arithmetic.cpp picture_watch.cpp
    reference_patch.cpp scene_watch.cpp seeker.cpp self_test.cpp shape_watch.cpp shot_quality.cpp
    spread_backend.cpp stillness.cpp track.cpp tracker.cpp window.cpp
    cpu/cell_sampler.cpp cpu/simd_patch.cpp cpu/window_cost.cpp
  PUBLIC facetrackd::detection
  PRIVATE Eigen3::Eigen PkgConfig::hwy)
