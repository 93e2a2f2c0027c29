#include <algorithm>
#include <array>
#include <cstring>

extern "C" {
#include <libavutil/opt.h>
}

#include "base/text.h"
#include "daemon/video/sources/inputs/input.h"
#include "daemon/video/sources/inputs/login_limiter.h"
#include "daemon/video/sources/secrets.h"
#include "daemon/video/sources/url.h"

namespace facetrackd {
namespace {

/// Bare H.264 cannot be recognised before its first key frame.
constexpr unsigned kMostProbedBytes = 32 << 20;
constexpr double kSnapshotsPerSecond = 5;
constexpr int kMostSnapshotBytes = 64 << 20;
/// Cameras answer "busy" now and then, which should not end their tracks.
constexpr int kSnapshotTries = 3;

struct CloseBytes {
  void operator()(AVIOContext* bytes) const { avio_close(bytes); }
};

using Bytes = std::unique_ptr<AVIOContext, CloseBytes>;

bool has_media_type(AVIOContext& bytes, std::string_view start) {
  std::uint8_t* type = nullptr;
  av_opt_get(&bytes, "mime_type", AV_OPT_SEARCH_CHILDREN, &type);
  const std::unique_ptr<std::uint8_t, decltype(&av_free)> owner(type, av_free);
  return type != nullptr && lower_case(reinterpret_cast<char*>(type)).starts_with(start);
}

/// FFmpeg's multipart reader wants a boundary first, and each part to say that it is a JPEG. Its
/// raw reader finds pictures in anything, but gives each only when the next begins.
const AVInputFormat* format_of_multipart(AVIOContext& bytes) {
  constexpr int kHeaderBytes = 256;
  std::array<std::uint8_t, kHeaderBytes + AVPROBE_PADDING_SIZE> start{};
  const int count = std::max(0, avio_read(&bytes, start.data(), kHeaderBytes));
  avio_seek(&bytes, 0, SEEK_SET);
  const auto blank = static_cast<int>(std::strspn(reinterpret_cast<char*>(start.data()), "\r\n"));
  const AVProbeData probed{"", start.data() + blank, count - blank, nullptr};
  const AVInputFormat* strict = av_find_input_format("mpjpeg");
  return av_probe_input_format(&probed, 1) == strict ? strict : av_find_input_format("mjpeg");
}

class StreamInput final : public Input {
 public:
  StreamInput(const SourceSettings& settings, Deadline& deadline)
      : settings_(settings), url_(url_with_login(settings)), deadline_(deadline) {
    connect();
    deadline.await_first_frame();
    deadline.watch(bytes_.get());
    const AVInputFormat* format = nullptr;
    int code = find_format(format);
    if (code >= 0) {
      code = open_as(format);
    }
    deadline.watch(nullptr);
    if (code < 0) {
      fail_with(code, settings, deadline);
    }
  }

  AVFormatContext& container() const override { return *container_; }

  int read(AVPacket& packet) override {
    if (!is_polling_) {
      const int code = Input::read(packet);
      packets_ += code >= 0 ? 1 : 0;
      if (!is_end(code) || !gave_a_snapshot()) {
        return code;
      }
      is_polling_ = true;
      container_->pb = nullptr;
    }
    for (int tries = 1;; ++tries) {
      try {
        fetch_snapshot(packet);
        return 0;
      } catch (const SourceError& error) {
        if (error.fault() != SourceFault::kUnreachable || tries == kSnapshotTries) {
          throw;
        }
      }
    }
  }

 private:
  void set_protocol_options(AVDictionary** options) const {
    av_dict_set(options, "http_proxy", "", 0);  // in place of the environment's
    set_tls_options(settings_.tls, options);
  }

  void connect() {
    bytes_.reset();
    asked_at_ = Deadline::Clock::now();
    LoginLimiter::shared().log_in(settings_, deadline_, [this] {
      libav::Options options;
      set_protocol_options(options.address());
      options.set("overrun_nonfatal", "1");
      // FFmpeg listens on every interface, whatever address the URL has.
      if (const std::string_view host = split_url(url_).host;
          url_.starts_with("udp:") && host.starts_with("127.")) {
        options.set("localaddr", std::string(host.substr(0, host.find(':'))).c_str());
      }
      const AVIOInterruptCB interrupt = deadline_.callback();
      AVIOContext* opened = nullptr;
      const int code =
          avio_open2(&opened, url_.c_str(), AVIO_FLAG_READ, &interrupt, options.address());
      bytes_.reset(opened);
      return code;
    });
  }

  int find_format(const AVInputFormat*& format) {
    if (has_media_type(*bytes_, "multipart/")) {
      format = format_of_multipart(*bytes_);
      return 0;
    }
    const auto probe = [&](const char* name) {
      format = nullptr;
      return av_probe_input_buffer2(bytes_.get(), &format, name, nullptr, 0, kMostProbedBytes);
    };
    const int code = probe(url_.c_str());
    // That one goes by the name's ending, and reads only files.
    return code >= 0 && format == av_find_input_format("image2") ? probe("") : code;
  }

  int open_as(const AVInputFormat* format) {
    container_ = new_container(deadline_);
    container_->pb = bytes_.get();
    // A playlist opens further URLs.
    container_->opaque = this;
    ffmpegs_open_ = container_->io_open;
    container_->io_open = [](AVFormatContext* container, AVIOContext** bytes, const char* url,
                             int flags, AVDictionary** options) {
      const auto& self = *static_cast<const StreamInput*>(container->opaque);
      libav::Options none;
      options = options != nullptr ? options : none.address();
      self.set_protocol_options(options);
      return self.ffmpegs_open_(container, bytes, url, flags, options);
    };
    libav::Options options;
    // Or a playlist that comes by TCP, UDP or SRT could name our files.
    options.set("protocol_whitelist", "http,https,tls,tcp,udp,rtp,srtp,crypto,data");
    options.set("frame_size", "4096");  // or a picture is read by a length that may be unknown
    return open_container(container_, url_, format, options);
  }

  /// FFmpeg calls it an error when an answer of no declared length ends.
  static bool is_end(int code) { return code == AVERROR_EOF || code == AVERROR(EIO); }

  bool gave_a_snapshot() const {
    // A phone's JPEG has further pictures after its end, such as a gain map.
    const bool is_one_file = has_media_type(*bytes_, "image/") && avio_size(bytes_.get()) > 0;
    return (packets_ == 1 || is_one_file) && url_.starts_with("http") &&
           holds_pictures(*container_->iformat);
  }

  void fetch_snapshot(AVPacket& packet) {
    const double rate = settings_.capture.fps > 0 ? settings_.capture.fps : kSnapshotsPerSecond;
    deadline_.sleep(asked_at_ + std::chrono::duration<double>(1 / rate) - Deadline::Clock::now());
    connect();
    av_packet_unref(&packet);
    int code = 0;
    while (code >= 0 && packet.size <= kMostSnapshotBytes) {
      code = av_append_packet(bytes_.get(), &packet, 64 << 10);
    }
    if (code >= 0) {
      throw SourceError(SourceFault::kBadData, deadline_.name(),
                        "a snapshot is past the limit of 64 MiB");
    }
    if (!is_end(code)) {
      fail_with(code, settings_, deadline_);
    }
    packet.stream_index = 0;
    const bool is_cut_short = packet.size < avio_size(bytes_.get());
    packet.flags = AV_PKT_FLAG_KEY | (is_cut_short ? AV_PKT_FLAG_CORRUPT : 0);
    bytes_.reset();
  }

  SourceSettings settings_;
  std::string url_;
  Deadline& deadline_;
  decltype(AVFormatContext::io_open) ffmpegs_open_ = nullptr;
  Bytes bytes_;
  OwnedContainer container_;
  std::int64_t packets_ = 0;
  bool is_polling_ = false;
  Deadline::Clock::time_point asked_at_;
};

}  // namespace

std::unique_ptr<Input> open_stream_input(const SourceSettings& settings, Deadline& deadline) {
  return std::make_unique<StreamInput>(settings, deadline);
}

void set_tls_options(const CameraTls& tls, AVDictionary** options) {
  av_dict_set_int(options, "tls_verify", tls.verify ? 1 : 0, 0);
  if (!tls.ca_file.empty()) {
    av_dict_set(options, "ca_file", tls.ca_file.c_str(), 0);
  }
}

}  // namespace facetrackd
