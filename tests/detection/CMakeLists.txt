facetrackd_test(detection
  SOURCES opencv_peer.cpp reference_detector_test.cpp several_models_test.cpp steps_test.cpp
  LIBRARIES
    facetrackd::video OpenCV::core OpenCV::imgcodecs OpenCV::imgproc OpenCV::objdetect)

facetrackd_test(cpu_detector
  SOURCES cpu_detector_test.cpp
  LIBRARIES facetrackd::video PkgConfig::hwy)
