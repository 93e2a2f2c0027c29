#pragma once

#include "base/files/descriptor.h"
#include "config/addresses.h"

namespace facetrackd::web {

/// A TCP socket that listens, and never shares its address with another program.
class ListeningSocket {
 public:
  /// If `predecessor` is in the way, as 127.0.0.1:80 is for 0.0.0.0:80, it stops listening. It
  /// listens again if this fails, or is destroyed before `replace_predecessor`.
  /// Throws std::system_error.
  ListeningSocket(const ListenAddress& address, const ListeningSocket* predecessor);

  void replace_predecessor() { paused_.socket = {}; }
  void close() { socket_ = {}; }
  int get() const { return socket_.get(); }

 private:
  struct Paused {
    ~Paused();
    Descriptor socket;
  };

  const int port_;
  Paused paused_;  ///< before the socket, which must be closed first
  Descriptor socket_;
};

}  // namespace facetrackd::web
