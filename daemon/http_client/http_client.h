#pragma once

#include <functional>
#include <stdexcept>
#include <stop_token>

#include "daemon/http_client/http_transfers.h"

namespace facetrackd {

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

  /// Returns the answer's status. Throws HttpError, also when stopped.
  long send(const HttpRequest& request, const Receiver& receive, const std::stop_token& stop);

 private:
  HttpTransfers transfers_;
};

}  // namespace facetrackd
