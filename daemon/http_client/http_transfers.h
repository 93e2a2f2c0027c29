#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace facetrackd {

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;        ///< whole lines
  std::optional<std::string_view> body;    ///< must outlive the request
  std::filesystem::path ca_file;           ///< empty for the system's authorities
  std::chrono::milliseconds timeout{};     ///< for all of it; 0 is none
  std::chrono::seconds longest_silence{};  ///< likewise
  /// Then no proxy applies, and a connection on which a request has timed out is not used again.
  bool is_within_cluster = false;
};

/// One request and what has come of its answer. Destroying it ends the request.
class HttpTransfer {
 public:
  struct Handles;

  explicit HttpTransfer(std::unique_ptr<Handles> handles);
  ~HttpTransfer();

  /// 0 until the answer has begun.
  long status() const;
  /// Empty if the answer has none.
  std::string header(const char* name) const;

  std::string bytes;  ///< of the body; the owner may take them away
  bool is_done = false;
  std::string error;  ///< why no whole answer came, without the URL

 private:
  const std::unique_ptr<Handles> handles_;
};

/// Runs requests side by side, over connections that it keeps. For one thread.
class HttpTransfers {
 public:
  /// Throws std::runtime_error.
  HttpTransfers();

  std::unique_ptr<HttpTransfer> start(const HttpRequest& request);

  /// Waits until a transfer can go on, and then sends and receives a little for each. Nothing is
  /// received between calls, so a slow caller slows the servers down.
  void advance(std::chrono::milliseconds longest_wait);
  /// Ends that wait. Any thread may call it.
  void wake();

 private:
  std::shared_ptr<void> multi_;
};

}  // namespace facetrackd
