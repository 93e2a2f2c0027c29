#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace facetrackd {

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;        ///< whole lines
  std::optional<std::string_view> body;    ///< must outlive the call
  std::filesystem::path ca_file;           ///< empty for the system's authorities
  std::chrono::milliseconds timeout{};     ///< for all of it; 0 is none
  std::chrono::seconds longest_silence{};  ///< likewise
  /// Then no proxy applies, and a connection on which a request has timed out is not used again.
  bool is_within_cluster = false;
};

/// No whole answer came. The message is without the URL.
class HttpError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Sends one request at a time, over connections that it keeps. For one thread.
class HttpClient {
 public:
  /// Gets the answer's body piece by piece. What it throws ends the request, and is rethrown.
  using Receiver = std::function<void(long status, std::string_view bytes)>;

  /// Throws std::runtime_error.
  HttpClient();
  ~HttpClient();

  /// Returns the answer's status. Throws HttpError, also when stopped.
  long send(const HttpRequest& request, const Receiver& receive, const std::stop_token& stop);

 private:
  struct Handles;
  const std::unique_ptr<Handles> handles_;
};

}  // namespace facetrackd
