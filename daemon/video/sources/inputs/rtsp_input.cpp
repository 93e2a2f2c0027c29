#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <optional>
#include <thread>

#include "daemon/video/sources/inputs/input.h"
#include "daemon/video/sources/inputs/login_limiter.h"
#include "daemon/video/sources/inputs/tls_relay.h"
#include "daemon/video/sources/secrets.h"
#include "daemon/video/sources/url.h"

namespace facetrackd {
namespace {

/// FFmpeg cuts a longer login short, and the camera then counts it as wrong.
constexpr std::size_t kLongestRtspLogin = 127;

/// How cameras turn TCP down, other than by the status 461 that FFmpeg knows: they answer with
/// UDP, or with some error.
constexpr std::array kRefusalsOfTcp{AVERROR_INVALIDDATA, AVERROR_HTTP_BAD_REQUEST,
                                    AVERROR_HTTP_OTHER_4XX, AVERROR_HTTP_SERVER_ERROR};

std::atomic<int> open_rtsp_sessions = 0;

class RtspInput final : public Input {
 public:
  RtspInput(const SourceSettings& settings, Deadline& deadline) : deadline_(deadline) {
    std::string url = url_with_login(settings);
    const UrlParts parts = split_url(url);
    if (parts.login.size() > kLongestRtspLogin) {
      throw SourceError(SourceFault::kError, deadline.name(),
                        fmt::format("the login, when percent-encoded, is past FFmpeg's limit of {} "
                                    "characters",
                                    kLongestRtspLogin));
    }
    const bool is_encrypted = parts.scheme == "rtsps://";
    LoginLimiter::shared().log_in(settings, deadline, [&] {
      if (is_encrypted && (settings.tls.verify || std::getenv("http_proxy") != nullptr)) {
        relay_.emplace(parts.host, settings.tls, deadline);
        url = relay_->plain_url(parts);
      }
      const Transport transport = is_encrypted ? Transport::kTcp : settings.transport;
      const int code = connect(url, transport);
      return transport == Transport::kAuto && std::ranges::count(kRefusalsOfTcp, code) > 0
                 ? connect(url, Transport::kUdp)
                 : code;
    });
    ++open_rtsp_sessions;
  }

  ~RtspInput() override {
    // For the TEARDOWN. Without one, the camera keeps the session for a minute.
    deadline_.allow_hang_up();
    container_.reset();
    relay_.reset();
    --open_rtsp_sessions;
  }

  AVFormatContext& container() const override { return *container_; }

 private:
  int connect(const std::string& url, Transport transport) {
    libav::Options options;
    options.set("allowed_media_types", "video");
    if (transport == Transport::kAuto) {
      options.set("rtsp_flags", "prefer_tcp");
    } else {
      options.set("rtsp_transport", transport == Transport::kTcp ? "tcp" : "udp+udp_multicast");
    }
    container_ = new_container(deadline_);
    return open_container(container_, url, av_find_input_format("rtsp"), options);
  }

  Deadline& deadline_;
  std::optional<TlsRelay> relay_;
  OwnedContainer container_;
};

}  // namespace

std::unique_ptr<Input> open_rtsp_input(const SourceSettings& settings, Deadline& deadline) {
  return std::make_unique<RtspInput>(settings, deadline);
}

void await_rtsp_teardowns() {
  using namespace std::chrono_literals;
  const auto end = std::chrono::steady_clock::now() + 300ms;
  while (open_rtsp_sessions > 0 && std::chrono::steady_clock::now() < end) {
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace facetrackd
