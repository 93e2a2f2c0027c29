#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "config/settings.h"
#include "daemon/video/encoded_stream.h"
#include "daemon/video/sources/inputs/deadline.h"
#include "daemon/video/sources/inputs/tls_relay.h"
#include "daemon/video/sources/library_logs.h"

namespace facetrackd {

/// The server's scheme, host and port. Any other part of its URL may be a secret.
std::string server_name(const SourceSettings& server);

/// One connection to an RTSP, RTMP or SRT server, and the H.264 encoder that feeds it. Its calls
/// throw std::runtime_error, without secrets, at a failure, a stop, or after 10 s of waiting.
class RestreamConnection {
 public:
  /// The size must be even. `frame_rate` only guides the encoder.
  RestreamConnection(const SourceSettings& server, Size size, int frame_rate,
                     const std::stop_token& stop);
  ~RestreamConnection();
  RestreamConnection(const RestreamConnection&) = delete;
  RestreamConnection& operator=(const RestreamConnection&) = delete;

  /// Uninitialised planes of the kind that `send` takes.
  libav::Owned<AVFrame> new_picture() const { return stream_->new_picture(); }

  /// `time` is in seconds, from any start.
  void send(AVFrame& picture, double time);

 private:
  void add_stream(Size size, int frame_rate);
  void connect();
  void check(int code, const FfmpegNotes& notes);

  const SourceSettings& server_;
  Deadline deadline_;
  std::optional<TlsRelay> relay_;
  OwnedOutput output_;
  std::unique_ptr<EncodedStream> stream_;
  std::optional<double> start_;
  double next_key_frame_at_ = 0;
};

}  // namespace facetrackd
