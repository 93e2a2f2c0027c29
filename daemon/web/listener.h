#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "config/output_settings.h"
#include "daemon/web/connection.h"

namespace facetrackd::web {

/// A listening socket, and a thread of low priority for each client. When there are too many, the
/// one that has gone longest without a request makes room; a stream never does.
class Listener {
 public:
  using Attendant = std::function<void(Connection&)>;

  /// `predecessor` may hold the same port until this takes over. Throws std::system_error.
  Listener(const ListenAddress& address, const Listener* predecessor);
  ~Listener() { close(); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  /// Unless it serves already.
  void serve(Attendant attendant);
  void cut_off_all();
  /// And admits nobody any more.
  void close();

 private:
  struct Client {
    explicit Client(Descriptor socket) : connection(std::move(socket)) {}

    Connection connection;
    std::atomic<bool> has_left = false;
    std::jthread thread;
  };

  void accept_all(const std::stop_token& stop);
  void admit(Descriptor socket);

  Descriptor socket_;
  Attendant attendant_;
  std::mutex mutex_;
  std::list<Client> clients_;
  std::jthread thread_;
};

}  // namespace facetrackd::web
