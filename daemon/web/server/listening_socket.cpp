#include "daemon/web/server/listening_socket.h"

#include <fcntl.h>
#include <netdb.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>

#include <memory>

namespace facetrackd::web {

ListeningSocket::ListeningSocket(const ListenAddress& address, const ListeningSocket* predecessor)
    : port_(address.port) {
  const std::string failure = "cannot listen on " + host_and_port(address.host, address.port);
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.host.c_str(), std::to_string(port_).c_str(), &hints, &found) != 0) {
    throw std::system_error(std::make_error_code(std::errc::address_not_available), failure);
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> place(found, freeaddrinfo);
  socket_ = Descriptor(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  const auto binds = [&] { return bind(get(), place->ai_addr, place->ai_addrlen) == 0; };
  bool is_bound =
      socket_ && setsockopt(get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 && binds();
  // SO_REUSEPORT would get past the predecessor too, but also past any program that has set it.
  if (!is_bound && errno == EADDRINUSE && predecessor != nullptr && predecessor->port_ == port_) {
    paused_.socket = Descriptor(fcntl(predecessor->get(), F_DUPFD_CLOEXEC, 0));
    is_bound = paused_.socket && shutdown(paused_.socket.get(), SHUT_RD) == 0 && binds();
  }
  if (!is_bound || listen(get(), SOMAXCONN) != 0) {
    throw std::system_error(last_error(), failure);
  }
}

ListeningSocket::Paused::~Paused() {
  if (socket && listen(socket.get(), SOMAXCONN) != 0) {
    spdlog::error("the page has lost its address: {}", last_error().message());
  }
}

}  // namespace facetrackd::web
