#include "daemon/web/server/server.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/threads/sleep.h"

namespace facetrackd::web {
namespace {

constexpr std::size_t kLargestRequest = 16 << 10;
constexpr std::size_t kLargestBody = 512 << 10;
/// A body up to this size is read before it is refused, or the client might not see the refusal.
constexpr std::size_t kLargestDiscardedBody = 1 << 20;
/// For a whole request to arrive, and for a client to take any of a reply.
constexpr unsigned kTimeoutSeconds = 10;
/// What a slow viewer has yet to be sent is soon out of date.
constexpr int kMostUnsentBytes = 128 << 10;
constexpr int kUnacknowledgedMilliseconds = 30'000;
constexpr int kNiceness = 10;

void set_option(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof(value));
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool is_connected(MHD_Connection* connection) {
  pollfd state{socket_of(connection), POLLRDHUP, 0};
  return poll(&state, 1, 0) <= 0;
}

/// As Request::client.
std::string client_name(MHD_Connection* connection) {
  constexpr int kNetworkBytes = 8;
  constexpr int kMappedOffset = 12;
  const sockaddr* peer =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (peer->sa_family == AF_INET) {
    return inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(peer)->sin_addr, text.data(),
                     text.size());
  }
  in6_addr address = reinterpret_cast<const sockaddr_in6*>(peer)->sin6_addr;
  if (IN6_IS_ADDR_V4MAPPED(&address)) {
    return inet_ntop(AF_INET, &address.s6_addr[kMappedOffset], text.data(), text.size());
  }
  std::fill_n(&address.s6_addr[kNetworkBytes], kNetworkBytes, 0);
  return inet_ntop(AF_INET6, &address, text.data(), text.size());
}

Fields fields_of(MHD_Connection* connection, MHD_ValueKind wanted) {
  const auto add = [](void* to, MHD_ValueKind kind, const char* name, const char* value) {
    Fields& fields = *static_cast<Fields*>(to);
    const std::string_view text = value != nullptr ? value : "";
    if (kind != MHD_HEADER_KIND) {
      fields.emplace(name, text);
    } else if (const auto [field, is_new] = fields.emplace(lower_case(name), trimmed(text));
               !is_new && field->first == "content-length") {
      field->second += text;  // so that a second length cannot hide behind a 0
    }
    return MHD_YES;
  };
  Fields fields;
  MHD_get_connection_values(connection, wanted, add, &fields);
  return fields;
}

/// Feeds a Stream to the library.
struct StreamReader {
  ssize_t read(char* to, std::size_t room) try {
    // Waiting for the stream is not the client's fault. Setting the timeout again restarts it.
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    while (sent == piece.size()) {
      std::optional<std::string> next = is_connected(connection) ? stream() : std::nullopt;
      if (!next) {
        return MHD_CONTENT_READER_END_OF_STREAM;
      }
      piece = *std::move(next);
      sent = 0;
    }
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, kTimeoutSeconds);
    const std::size_t count = piece.copy(to, room, sent);
    sent += count;
    return static_cast<ssize_t>(count);
  } catch (const std::exception&) {
    return MHD_CONTENT_READER_END_WITH_ERROR;
  }

  MHD_Connection* connection;
  Stream stream;
  std::string piece;
  std::size_t sent = 0;
};

MHD_Response* streamed_response(MHD_Connection* connection, Reply& reply) {
  constexpr std::size_t kBlockBytes = 64 << 10;
  const auto read = [](void* reader, std::uint64_t, char* to, std::size_t room) {
    return static_cast<StreamReader*>(reader)->read(to, room);
  };
  const auto destroy = [](void* reader) { delete static_cast<StreamReader*>(reader); };
  MHD_Response* response = MHD_create_response_from_callback(
      reply.stream_size.value_or(MHD_SIZE_UNKNOWN), kBlockBytes, read,
      new StreamReader{connection, std::move(reply.stream)}, destroy);
  if (!reply.is_chunked) {  // some players of MJPEG cannot read chunks
    MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
  }
  return response;
}

MHD_Response* response_for(MHD_Connection* connection, Reply& reply) {
  if (reply.stream) {
    return streamed_response(connection, reply);
  }
  if (const auto& [descriptor, offset, size] = reply.file; descriptor) {
    const int copy = fcntl(descriptor->get(), F_DUPFD_CLOEXEC, 0);  // the response closes it
    return copy < 0 ? nullptr : MHD_create_response_from_fd_at_offset64(size, copy, offset);
  }
  return MHD_create_response_from_buffer(reply.body.size(), reply.body.data(),
                                         MHD_RESPMEM_MUST_COPY);
}

MHD_Result send_reply(MHD_Connection* connection, Reply reply) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      response_for(connection, reply), MHD_destroy_response);
  if (!response) {
    return MHD_NO;
  }
  reply.headers.insert({{"Content-Type", reply.type},
                        {"Cache-Control", "no-store"},
                        content_security_policy({}),
                        {"Cross-Origin-Resource-Policy", "same-origin"},
                        {"X-Content-Type-Options", "nosniff"}});
  for (const auto& [name, value] : reply.headers) {
    MHD_add_response_header(response.get(), name.c_str(), value.c_str());
  }
  return MHD_queue_response(connection, reply.status, response.get());
}

bool has_acceptable_length(const Request& request) {
  const std::size_t most = request.method == "PUT" ? kLargestBody : 0;
  return !request.headers.contains("transfer-encoding") &&
         (!request.headers.contains("content-length") ||
          number_within(request.header("content-length"), std::size_t{0}, most));
}

Reply reply_to(const Request& request, std::size_t header_bytes,
               const Server::Handler& handler) try {
  if (header_bytes > kLargestRequest) {
    throw Refusal(431, "the request is too large");
  }
  if (!has_acceptable_length(request)) {
    throw Refusal(
        413, fmt::format("only PUT takes a body, with a Content-Length of up to {}", kLargestBody));
  }
  return handler(request);
} catch (const Refusal& refusal) {
  Reply reply = refusal.reply();
  if (reply.status == 413 || reply.status == 431) {
    reply.headers["Connection"] = "close";
  }
  return reply;
} catch (const std::exception& error) {
  return Refusal(500, error.what()).reply();
}

}  // namespace

/// What libmicrohttpd calls. The first argument of each is the Server.
struct ServerCallbacks {
  using Client = Server::Client;

  static Client& client_of(MHD_Connection* connection) {
    return *static_cast<Client*>(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
  }

  static void on_connection(void* self, MHD_Connection* connection, void** client,
                            MHD_ConnectionNotificationCode code) {
    Server& server = *static_cast<Server*>(self);
    const std::scoped_lock lock(server.mutex_);
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
      *client = &server.admit(socket_of(connection));
    } else {
      server.clients_.remove_if([&](const Client& other) { return &other == *client; });
    }
  }

  /// Called once with the headers, then with each piece of a body, and then once more.
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* body,
                               std::size_t* body_bytes, void** kept_body) {
    Request request{client_name(connection),
                    method,
                    path,
                    fields_of(connection, MHD_HEADER_KIND),
                    fields_of(connection, MHD_GET_ARGUMENT_KIND),
                    [connection] { return is_connected(connection); }};
    const bool is_body_kept = has_acceptable_length(request);
    if (*kept_body == nullptr) {
      *kept_body = new std::string;  // until on_completion
      if (is_body_kept ||
          !(request.headers.contains("transfer-encoding") || request.headers.contains("expect") ||
            number_within(request.header("content-length"), kLargestDiscardedBody, SIZE_MAX))) {
        return MHD_YES;
      }
    }
    std::string& kept = *static_cast<std::string*>(*kept_body);
    if (const std::size_t bytes = std::exchange(*body_bytes, 0); bytes > 0) {
      kept.append(body, is_body_kept ? std::min(bytes, kLargestBody - kept.size()) : 0);
      return MHD_YES;
    }
    request.body = std::move(kept);
    setpriority(PRIO_PROCESS, gettid(), std::max(kNiceness, getpriority(PRIO_PROCESS, getpid())));
    Server& server = *static_cast<Server*>(self);
    server.set_state(client_of(connection), Client::State::kAnswering);
    const auto* size = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    Reply reply = reply_to(request, size->header_size, server.handler_);
    if (reply.stream) {
      server.set_state(client_of(connection), Client::State::kStreaming);
    }
    return send_reply(connection, std::move(reply));
  }

  static void on_completion(void* self, MHD_Connection* connection, void** kept_body,
                            MHD_RequestTerminationCode /*code*/) {
    delete static_cast<std::string*>(std::exchange(*kept_body, nullptr));
    static_cast<Server*>(self)->set_state(client_of(connection), Client::State::kReading);
  }
};

Server::Server(const ListenAddress& address, const Server* predecessor, unsigned most_clients,
               Handler handler)
    : socket_(address, predecessor != nullptr ? &predecessor->socket_ : nullptr),
      most_clients_(most_clients),
      handler_(std::move(handler)) {
  // Clients that were disconnected to make room need a moment to go, so the library admits more.
  daemon_ = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                                 MHD_USE_ITC | MHD_USE_NO_LISTEN_SOCKET,
                             0, nullptr, nullptr, ServerCallbacks::on_request, this,  //
                             MHD_OPTION_STRICT_FOR_CLIENT, -1,  // health probes may send no Host
                             MHD_OPTION_CONNECTION_LIMIT, 2 * most_clients,                       //
                             MHD_OPTION_CONNECTION_TIMEOUT, kTimeoutSeconds,                      //
                             MHD_OPTION_CONNECTION_MEMORY_LIMIT, 4 * kLargestRequest,             //
                             MHD_OPTION_NOTIFY_CONNECTION, ServerCallbacks::on_connection, this,  //
                             MHD_OPTION_NOTIFY_COMPLETED, ServerCallbacks::on_completion, this,
                             MHD_OPTION_END);
  if (daemon_ == nullptr) {
    throw std::system_error(last_error(), "cannot start a thread for the HTTP server");
  }
}

void Server::serve() {
  socket_.replace_predecessor();
  acceptor_ = reserved_.run([this](const std::stop_token& stop) { accept_clients(stop); });
}

Server::~Server() {
  stop();
  MHD_stop_daemon(daemon_);
}

void Server::stop() {
  acceptor_ = {};
  socket_.close();
  disconnect_all();
}

/// The library's own loop would spin while the process is out of descriptors.
void Server::accept_clients(const std::stop_token& stop) {
  constexpr int kCheckMilliseconds = 500;
  const std::stop_callback wake(stop, [&] { shutdown(socket_.get(), SHUT_RD); });
  while (!stop.stop_requested()) {
    pollfd waiting{socket_.get(), POLLIN, 0};
    poll(&waiting, 1, kCheckMilliseconds);
    sockaddr_storage peer{};
    auto* address = reinterpret_cast<sockaddr*>(&peer);
    socklen_t length = sizeof peer;
    if (const int client = accept4(socket_.get(), address, &length, SOCK_CLOEXEC); client >= 0) {
      MHD_add_connection(daemon_, client, address, length);
    } else if (errno != EAGAIN) {
      sleep_unless_stopped(std::chrono::milliseconds(50), stop);
    }
    disconnect_slow_clients();
  }
}

void Server::disconnect_all() {
  const std::scoped_lock lock(mutex_);
  std::ranges::for_each(clients_, &Client::disconnect);
}

void Server::Client::disconnect() {
  state = State::kDisconnected;
  shutdown(socket, SHUT_RDWR);
}

/// When there are too many, the one that has gone longest without a request makes room.
Server::Client& Server::admit(int socket) {
  set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, kMostUnsentBytes);
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, kUnacknowledgedMilliseconds);
  const auto is_exempt = [](const Client& client) {
    return client.state >= Client::State::kStreaming;
  };
  if (clients_.size() -
          std::ranges::count(clients_, Client::State::kDisconnected, &Client::state) >=
      most_clients_) {
    Client& idlest = *std::ranges::min_element(clients_, {}, [&](const Client& client) {
      return std::pair(is_exempt(client), client.since);
    });
    if (!is_exempt(idlest)) {
      idlest.disconnect();
    }
  }
  return clients_.emplace_back(Client{socket});
}

void Server::set_state(Client& client, Client::State state) {
  const std::scoped_lock lock(mutex_);
  if (client.state != Client::State::kDisconnected) {
    client = {client.socket, state};
  }
}

/// The library's own timeout restarts with every byte, so a request could trickle in for ever.
void Server::disconnect_slow_clients() {
  const std::scoped_lock lock(mutex_);
  for (Client& client : clients_) {
    if (client.state == Client::State::kReading &&
        Clock::now() - client.since > std::chrono::seconds(kTimeoutSeconds)) {
      client.disconnect();
    }
  }
}

}  // namespace facetrackd::web
