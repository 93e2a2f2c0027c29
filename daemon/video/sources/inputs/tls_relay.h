#pragma once

#include <memory>
#include <string_view>
#include <thread>

#include "base/files/descriptor.h"
#include "config/settings.h"
#include "daemon/video/sources/inputs/deadline.h"
#include "daemon/video/sources/url.h"

namespace facetrackd {

/// A TLS connection to an RTSP camera or server, offered as one plain connection on loopback.
/// FFmpeg's own rtsps takes no options for TLS: it checks no certificate, and always obeys
/// `http_proxy`.
class TlsRelay {
 public:
  /// Connects to the camera. Throws SourceError.
  TlsRelay(std::string_view host, const CameraTls& tls, Deadline& deadline);

  /// What to open in place of the camera's URL.
  std::string plain_url(const UrlParts& parts) const;

 private:
  void connect(std::string_view host, const CameraTls& tls, Deadline& deadline);
  void relay(const std::stop_token& stop);

  std::unique_ptr<void, void (*)(void*)> camera_;  ///< libcurl's handle
  int camera_socket_ = -1;
  Descriptor listener_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace facetrackd
