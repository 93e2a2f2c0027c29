// Results go through these, so that a full disk or a closed pipe is never taken for success.
#pragma once

#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>

namespace facetrackd {

/// The pipe's reader has left, as `head` does. That ends a command without a message.
class ReaderGone : public std::exception {};

[[noreturn]] inline void throw_write_error() {
  if (errno == EPIPE) {
    throw ReaderGone();
  }
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

inline void write_results(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    throw_write_error();
  }
}

inline void flush_results() {
  if (std::fflush(stdout) != 0) {
    throw_write_error();
  }
}

}  // namespace facetrackd
