// The ways to open a container. Each throws SourceError, and the deadline must outlive its result.
#pragma once

#include <memory>
#include <string>

#include "daemon/video/libav.h"
#include "daemon/video/sources/inputs/deadline.h"

namespace facetrackd {

/// An opened container, and whatever brings its bytes.
class Input {
 public:
  virtual ~Input() = default;

  virtual AVFormatContext& container() const = 0;

  /// As av_read_frame. It may also throw SourceError.
  virtual int read(AVPacket& packet) { return av_read_frame(&container(), &packet); }
};

/// A file, a named pipe or standard input.
std::unique_ptr<Input> open_file_input(const SourceSettings& settings, Deadline& deadline);

std::unique_ptr<Input> open_rtsp_input(const SourceSettings& settings, Deadline& deadline);

/// Any other URL: those give one stream of bytes.
std::unique_ptr<Input> open_stream_input(const SourceSettings& settings, Deadline& deadline);

struct CloseContainer {
  void operator()(AVFormatContext* container) const { avformat_close_input(&container); }
};

using OwnedContainer = std::unique_ptr<AVFormatContext, CloseContainer>;

/// One that is not open yet, whose waits end with the deadline.
OwnedContainer new_container(Deadline& deadline);

/// Returns FFmpeg's code, and resets the container if that is an error.
int open_container(OwnedContainer& container, const std::string& url, const AVInputFormat* format,
                   libav::Options& options);

/// Throws the SourceError that FFmpeg's code stands for, or the deadline's if that has passed.
[[noreturn]] void fail_with(int code, const SourceSettings& settings, Deadline& deadline);

/// Whether the container is bare pictures, without timestamps.
bool holds_pictures(const AVInputFormat& format);

/// For FFmpeg's https and rtmps. Its rtsps needs a TlsRelay.
void set_tls_options(const CameraTls& tls, AVDictionary** options);

}  // namespace facetrackd
