#include "daemon/outputs/restream/restream_connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/threads/cores.h"
#include "daemon/video/sources/inputs/diagnosis.h"
#include "daemon/video/sources/inputs/input.h"
#include "daemon/video/sources/secrets.h"
#include "daemon/video/sources/url.h"

namespace facetrackd {
namespace {

/// RTMP's clock, the coarsest of the three.
constexpr int kTicksPerSecond = 1000;
/// A viewer sees nothing until a key frame.
constexpr double kSecondsBetweenKeyFrames = 1;
constexpr std::int64_t kPixelsPerEncoderThread = std::int64_t{1280} * 720;

const char* muxer_for(std::string_view url) {
  if (url.starts_with("rtsp")) {
    return "rtsp";
  }
  return url.starts_with("rtmp") ? "flv" : "mpegts";
}

}  // namespace

std::string server_name(const SourceSettings& server) {
  const UrlParts parts = split_url(server.location);
  return fmt::format("{}{}", parts.scheme,
                     may_hold_split_login(server.location) ? "***" : parts.host);
}

RestreamConnection::RestreamConnection(const SourceSettings& server, Size size, int frame_rate,
                                       const std::stop_token& stop)
    : server_(server), deadline_({SourceKind::kUrl, server_name(server)}, stop, {}) {
  std::string url = url_with_login(server);
  if (const UrlParts parts = split_url(url); parts.scheme == "rtsps://" && server.tls.verify) {
    deadline_.await_answer();
    url = relay_.emplace(parts.host, server.tls, deadline_).plain_url(parts);
  }
  AVFormatContext* output = nullptr;
  check(avformat_alloc_output_context2(&output, nullptr, muxer_for(server.location), url.c_str()),
        {});
  output_.reset(output);
  add_stream(size, frame_rate);
  connect();
}

RestreamConnection::~RestreamConnection() {
  deadline_.allow_hang_up();
  av_write_trailer(output_.get());
}

void RestreamConnection::add_stream(Size size, int frame_rate) {
  const AVCodec* encoder = avcodec_find_encoder_by_name("libx264");
  if (encoder == nullptr) {
    throw std::runtime_error("this FFmpeg was built without libx264, so it cannot encode H.264");
  }
  libav::Options options;
  options.set("preset", "veryfast");
  options.set("tune", "zerolatency");
  options.set("crf", "23");
  options.set("forced-idr", "1");
  const auto threads = std::min<int>(1 + size.area() / kPixelsPerEncoderThread, usable_cores());
  stream_ = std::make_unique<EncodedStream>(
      *output_,
      EncodedStream::Format{encoder, size, {frame_rate, 1}, {1, kTicksPerSecond}, threads}, options,
      [this](int code) { check(code, {}); });
}

void RestreamConnection::connect() {
  const FfmpegNotes notes;
  output_->flush_packets = 1;
  output_->interrupt_callback = deadline_.callback();
  deadline_.await_answer();
  if ((output_->oformat->flags & AVFMT_NOFILE) == 0) {
    libav::Options options;
    set_tls_options(server_.tls, options.address());
    check(avio_open2(&output_->pb, output_->url, AVIO_FLAG_WRITE, &output_->interrupt_callback,
                     options.address()),
          notes);
  }
  // Each muxer takes the options it knows.
  libav::Options options;
  options.set("rtsp_transport", "tcp");
  options.set("flvflags", "no_duration_filesize");
  check(avformat_write_header(output_.get(), options.address()), notes);
}

void RestreamConnection::send(AVFrame& picture, double time) {
  start_ = start_.value_or(time);
  const double elapsed = time - *start_;
  if (elapsed >= next_key_frame_at_) {
    picture.pict_type = AV_PICTURE_TYPE_I;
    next_key_frame_at_ = elapsed + kSecondsBetweenKeyFrames;
  }
  deadline_.await_answer();
  stream_->write(picture, elapsed);
}

void RestreamConnection::check(int code, const FfmpegNotes& notes) {
  if (code < 0) {
    deadline_.check();
    throw std::runtime_error(
        fmt::format("{}: {}", deadline_.name(), diagnose(code, server_, notes).cause));
  }
}

}  // namespace facetrackd
