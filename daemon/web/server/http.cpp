#include "daemon/web/server/http.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json.h"
#include "base/text.h"

namespace facetrackd::web {
namespace {

std::string field_in(const Fields& fields, const std::string& name) {
  const auto field = fields.find(name);
  return field == fields.end() ? "" : field->second;
}

}  // namespace

std::string Request::header(const std::string& name) const {
  return field_in(headers, name);
}

std::string Request::parameter(const std::string& name) const {
  return field_in(parameters, name);
}

int Request::whole(const std::string& name, int least, int most, int otherwise) const {
  const auto number =
      parameters.contains(name) ? number_within(parameter(name), least, most) : otherwise;
  if (!number) {
    throw Refusal(400, fmt::format("{} is a whole number from {} to {}", name, least, most));
  }
  return *number;
}

Fields::value_type content_security_policy(const std::vector<std::string>& frame_ancestors) {
  return {"Content-Security-Policy",
          fmt::format("default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; "
                      "base-uri 'none'; form-action 'none'; frame-ancestors {}{}",
                      fmt::join(frame_ancestors, " "), frame_ancestors.empty() ? "'none'" : "")};
}

Reply Refusal::reply() const {
  Reply reply{.status = status_, .body = text_of({{"error", what()}})};
  if (retry_seconds_ > 0) {
    reply.headers["Retry-After"] = std::to_string(retry_seconds_);
  }
  return reply;
}

std::shared_ptr<void> ConcurrencyLimit::take() {
  const bool is_free = free_-- > 0;
  std::shared_ptr<void> slot(this, [](ConcurrencyLimit* limit) { ++limit->free_; });
  if (!is_free) {
    throw Refusal(503, fmt::format("there are too many {} already", things_));
  }
  return slot;
}

}  // namespace facetrackd::web
