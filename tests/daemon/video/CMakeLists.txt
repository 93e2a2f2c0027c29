facetrackd_test(video
  SOURCES
    decoder_turn_test.cpp endurance_test.cpp feed_test.cpp file_source_test.cpp
    frame_clock_test.cpp helpers.cpp live_edge_test.cpp live_source_test.cpp
    picture_test.cpp secrets_test.cpp servers.cpp video_frame_test.cpp video_writer_test.cpp
  LIBRARIES
    facetrackd::video spdlog::spdlog OpenCV::imgcodecs OpenCV::imgproc OpenCV::core
    PkgConfig::libav PkgConfig::jpeg PkgConfig::png)
target_compile_definitions(video_test
  PRIVATE FACETRACKD_RTSP_CAMERA="${PROJECT_SOURCE_DIR}/tests/support/rtsp_camera.py")
