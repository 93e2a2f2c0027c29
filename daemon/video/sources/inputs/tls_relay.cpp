#include "daemon/video/sources/inputs/tls_relay.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <span>
#include <system_error>

namespace facetrackd {
namespace {

constexpr int kRelayPollMilliseconds = 50;

/// What the client sends: requests, or a restream's video.
class Upload {
 public:
  /// Returns false once the client has gone, and all that it sent has been passed on.
  bool pass_on(int client, CURL* server) {
    while (true) {
      if (unsent_.empty()) {
        const ssize_t count = recv(client, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
        if (count <= 0) {
          return count < 0 && errno == EAGAIN;
        }
        unsent_ = std::span(buffer_).first(count);
      }
      std::size_t sent = 0;
      if (const CURLcode code = curl_easy_send(server, unsent_.data(), unsent_.size(), &sent);
          code != CURLE_OK) {
        return code == CURLE_AGAIN;
      }
      unsent_ = unsent_.subspan(sent);
    }
  }

  bool awaits_server() const { return !unsent_.empty(); }

 private:
  std::array<char, CURL_MAX_WRITE_SIZE> buffer_{};
  std::span<char> unsent_;
};

pollfd poll_for(int socket, bool reads, bool writes) {
  return {reads || writes ? socket : -1,
          static_cast<short>((reads ? POLLIN : 0) | (writes ? POLLOUT : 0)), 0};
}

}  // namespace

TlsRelay::TlsRelay(std::string_view host, const CameraTls& tls, Deadline& deadline)
    : camera_(curl_easy_init(), curl_easy_cleanup) {
  if (!camera_) {
    throw std::bad_alloc();
  }
  connect(host, tls, deadline);
  listener_ = Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  auto* any_address = reinterpret_cast<sockaddr*>(&address);
  if (!listener_ || bind(listener_.get(), any_address, size) != 0 ||
      listen(listener_.get(), 1) != 0 || getsockname(listener_.get(), any_address, &size) != 0) {
    throw SourceError(SourceFault::kError, deadline.name(),
                      "cannot listen on loopback: " + last_error().message());
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this](const std::stop_token& stop) { relay(stop); });
}

std::string TlsRelay::plain_url(const UrlParts& parts) const {
  return fmt::format("rtsp://{}@127.0.0.1:{}{}", parts.login, port_, parts.tail);
}

void TlsRelay::connect(std::string_view host, const CameraTls& tls, Deadline& deadline) {
  constexpr std::string_view kRtspsPort = ":322";
  const bool has_port = host.find(':', host.rfind(']') + 1) != std::string_view::npos;
  const auto set = [this](CURLoption option, auto value) {
    curl_easy_setopt(camera_.get(), option, value);
  };
  set(CURLOPT_URL, fmt::format("https://{}{}", host, has_port ? "" : kRtspsPort).c_str());
  set(CURLOPT_CONNECT_ONLY, 1L);
  set(CURLOPT_SSL_ENABLE_ALPN, 0L);
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_SSL_VERIFYPEER, tls.verify ? 1L : 0L);
  set(CURLOPT_SSL_VERIFYHOST, tls.verify ? 2L : 0L);
  if (!tls.ca_file.empty()) {
    set(CURLOPT_CAINFO, tls.ca_file.c_str());
    set(CURLOPT_CAPATH, nullptr);
  }
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFODATA, &deadline);
  const curl_xferinfo_callback has_passed = [](void* asked, auto...) -> int {
    return static_cast<Deadline*>(asked)->has_passed();
  };
  set(CURLOPT_XFERINFOFUNCTION, has_passed);
  const CURLcode code = curl_easy_perform(camera_.get());
  deadline.check();
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    throw SourceError(SourceFault::kError, deadline.name(),
                      "the certificate is not trusted, has expired, or is for another host name; "
                      "name it or its authority as tls.ca_file");
  }
  if (code != CURLE_OK) {
    throw SourceError(SourceFault::kUnreachable, deadline.name(), curl_easy_strerror(code));
  }
  curl_easy_getinfo(camera_.get(), CURLINFO_ACTIVESOCKET, &camera_socket_);
}

void TlsRelay::relay(const std::stop_token& stop) {
  Descriptor client;
  while (!client && !stop.stop_requested()) {
    pollfd wanted{listener_.get(), POLLIN, 0};
    poll(&wanted, 1, kRelayPollMilliseconds);
    client = Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  }
  listener_ = {};
  std::array<char, CURL_MAX_WRITE_SIZE> buffer{};
  std::span<char> unsent;
  Upload upload;
  // The stop is looked at before the requests, so that a TEARDOWN just before it is passed on.
  for (bool is_last = false; !is_last;) {
    is_last = stop.stop_requested();
    if (!upload.pass_on(client.get(), camera_.get())) {
      return;
    }
    if (unsent.empty()) {
      std::size_t count = 0;
      const CURLcode code = curl_easy_recv(camera_.get(), buffer.data(), buffer.size(), &count);
      if (code != CURLE_AGAIN && count == 0) {
        return;
      }
      unsent = std::span(buffer).first(count);
    }
    const bool has_video = !unsent.empty();
    std::array wanted{poll_for(client.get(), !upload.awaits_server(), has_video),
                      poll_for(camera_socket_, !has_video, upload.awaits_server())};
    poll(wanted.data(), wanted.size(), kRelayPollMilliseconds);
    if (has_video) {
      const ssize_t sent =
          send(client.get(), unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      unsent = unsent.subspan(sent > 0 ? sent : 0);
    }
  }
}

}  // namespace facetrackd
