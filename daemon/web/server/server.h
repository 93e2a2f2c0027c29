#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <thread>

#include "base/threads/reserved_thread.h"
#include "daemon/web/server/http.h"
#include "daemon/web/server/listening_socket.h"

struct MHD_Daemon;

namespace facetrackd::web {

/// An HTTP server, with a thread of low priority for each client. Only a PUT may have a body.
class Server {
 public:
  using Handler = std::function<Reply(const Request&)>;

  /// Does all that may fail, but clients wait until `serve`. `predecessor` may hold the same port.
  /// Throws std::system_error.
  Server(const ListenAddress& address, const Server* predecessor, unsigned most_clients,
         Handler handler);
  /// Waits for the handlers that still run.
  ~Server();

  void serve();
  bool is_serving() const { return acceptor_.joinable(); }
  void disconnect_all();
  /// Frees the port and disconnects all clients, without waiting for their handlers.
  void stop();

 private:
  using Clock = std::chrono::steady_clock;

  struct Client {
    enum class State { kReading, kAnswering, kStreaming, kDisconnected };

    void disconnect();

    int socket = -1;
    State state = State::kReading;
    Clock::time_point since = Clock::now();  ///< when it entered that state
  };
  friend struct ServerCallbacks;

  Client& admit(int socket);
  void set_state(Client& client, Client::State state);
  void accept_clients(const std::stop_token& stop);
  void disconnect_slow_clients();

  ReservedThread reserved_;
  ListeningSocket socket_;
  const unsigned most_clients_;
  const Handler handler_;
  std::mutex mutex_;
  std::list<Client> clients_;
  MHD_Daemon* daemon_ = nullptr;
  std::jthread acceptor_;
};

}  // namespace facetrackd::web
