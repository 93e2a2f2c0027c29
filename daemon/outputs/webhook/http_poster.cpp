#include "daemon/outputs/webhook/http_poster.h"

#include <fmt/format.h>

#include <ctime>

#include "base/digest.h"

namespace facetrackd {

HttpPoster::Outcome HttpPoster::post(const Body& body, const std::stop_token& stop) {
  return send({.method = "POST", .headers = headers_for(body), .body = body.bytes}, stop);
}

HttpPoster::Outcome HttpPoster::head() {
  return send({.method = "HEAD", .headers = headers_for({})}, {});
}

HttpPoster::Outcome HttpPoster::send(HttpRequest request, const std::stop_token& stop) try {
  request.url = settings_.url;
  request.ca_file = settings_.ca_file;
  request.timeout = std::chrono::milliseconds(static_cast<long>(1000 * settings_.timeout));
  const long status = client_.send(request, [](long, std::string_view) {}, stop);
  return {status, status / 100 == 2 ? "" : fmt::format("the receiver answers {}", status)};
} catch (const HttpError& error) {
  return {0, error.what()};
}

std::vector<std::string> HttpPoster::headers_for(const Body& body) const {
  const std::string time = std::to_string(std::time(nullptr));
  std::vector<std::string> lines = settings_.headers;
  lines.push_back("Content-Type: " + body.type);
  lines.push_back("X-Facetrackd-Timestamp: " + time);
  if (!settings_.secret.empty()) {
    lines.push_back("X-Facetrackd-Signature: sha256=" +
                    hmac_sha256_hex(settings_.secret, time + '.' + body.bytes));
  }
  if (!settings_.token.empty()) {
    lines.push_back("Authorization: Bearer " + settings_.token);
  }
  return lines;
}

}  // namespace facetrackd
