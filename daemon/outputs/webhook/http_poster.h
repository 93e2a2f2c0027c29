#pragma once

#include <stop_token>

#include "daemon/http_client/http_client.h"
#include "daemon/outputs/webhook/webhook.h"

namespace facetrackd {

/// Sends requests to one webhook's URL, over a connection that it keeps. For one thread.
class HttpPoster {
 public:
  struct Outcome {
    long status = 0;      ///< 0 without an answer
    std::string trouble;  ///< without the URL; empty for a success
  };

  struct Body {
    std::string bytes;
    std::string type = "application/json";
  };

  /// The settings must outlive this. Throws std::runtime_error.
  explicit HttpPoster(const WebhookSettings& settings) : settings_(settings) {}

  Outcome post(const Body& body, const std::stop_token& stop);
  /// With the same headers, and so the same credentials.
  Outcome head();

 private:
  std::vector<std::string> headers_for(const Body& body) const;
  Outcome send(HttpRequest request, const std::stop_token& stop);

  const WebhookSettings& settings_;
  HttpClient client_;
};

}  // namespace facetrackd
