facetrackd_test(detection
  SOURCES
    ilbp_test.cpp opencv_peer.cpp reference_detector_test.cpp several_models_test.cpp steps_test.cpp
  LIBRARIES
    facetrackd::training facetrackd::video
    OpenCV::core OpenCV::imgcodecs OpenCV::imgproc OpenCV::objdetect)

facetrackd_test(cpu_detector
  SOURCES cpu_detector_test.cpp
  LIBRARIES facetrackd::equality_cases facetrackd::video PkgConfig::hwy)
