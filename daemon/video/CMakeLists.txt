facetrackd_library(video
  SOURCES
    capture.cpp capture_source.cpp decoder_turn.cpp demuxer.cpp feed.cpp frame_clock.cpp
    hardware_decoding.cpp frame_part.cpp jpeg.cpp libav.cpp libav_source.cpp packet_stream.cpp
    library_logs.cpp luma.cpp picture.cpp picture_exif.cpp picture_jpeg.cpp picture_libav.cpp
    picture_png.cpp scaler.cpp secrets.cpp source.cpp video_frame.cpp video_writer.cpp
  PUBLIC facetrackd::config Threads::Threads
  PRIVATE
    fmt::fmt spdlog::spdlog OpenCV::videoio OpenCV::core
    PkgConfig::libav PkgConfig::jpeg PkgConfig::png PkgConfig::exif PkgConfig::turbojpeg)
