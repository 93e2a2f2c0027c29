#include "daemon/web/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

namespace facetrackd::web {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLargestRequest = 16 << 10;
constexpr auto kPatienceWithRequest = 10s;
constexpr auto kPatienceWithReader = 10s;
constexpr auto kPatienceWithParting = 500ms;
/// What a slow viewer has yet to be sent is soon out of date.
constexpr int kMostUnsentBytes = 128 << 10;
constexpr int kUnacknowledgedMilliseconds = 30'000;

}  // namespace

Connection::Connection(Descriptor socket) : socket_(std::move(socket)) {
  const auto set = [&](int option, int value) {
    setsockopt(socket_.get(), IPPROTO_TCP, option, &value, sizeof(value));
  };
  set(TCP_NODELAY, 1);
  set(TCP_NOTSENT_LOWAT, kMostUnsentBytes);
  set(TCP_USER_TIMEOUT, kUnacknowledgedMilliseconds);
}

void Connection::expect_request() {
  request_expected_at_ = Clock::now();
  allowance_ = kLargestRequest;
}

std::size_t Connection::read(std::span<char> to) {
  while (unread_.empty() && await(POLLIN, request_expected_at() + kPatienceWithRequest)) {
    const ssize_t count = recv(socket(), buffer_.data(), buffer_.size(), MSG_DONTWAIT);
    if (count > 0) {
      unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
      return 0;
    }
  }
  const std::size_t count = unread_.copy(to.data(), std::min(to.size(), allowance_));
  unread_.remove_prefix(count);
  allowance_ -= count;
  return count;
}

bool Connection::write(std::string_view bytes) {
  while (!bytes.empty() && await(POLLOUT, Clock::now() + kPatienceWithReader)) {
    const ssize_t count = send(socket(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EAGAIN && errno != EINTR) {
      break;
    }
  }
  if (!bytes.empty()) {
    cut_off();
  }
  return bytes.empty();
}

bool Connection::is_open() const {
  pollfd state{socket(), POLLRDHUP, 0};
  return poll(&state, 1, 0) <= 0;
}

void Connection::part() {
  shutdown(socket(), SHUT_WR);
  const Clock::time_point deadline = Clock::now() + kPatienceWithParting;
  while (await(POLLIN, deadline) &&
         recv(socket(), buffer_.data(), buffer_.size(), MSG_DONTWAIT) > 0) {
  }
}

void Connection::cut_off() {
  is_cut_off_ = true;
  shutdown(socket(), SHUT_RDWR);
}

bool Connection::await(short event, Clock::time_point deadline) const {
  for (pollfd state{socket(), event, 0}; !is_cut_off_;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left <= 0ms) {
      break;
    }
    if (poll(&state, 1, static_cast<int>(left.count())) > 0) {
      return true;
    }
  }
  return false;
}

}  // namespace facetrackd::web
