#include "daemon/outputs/kafka/cloud_event_headers.h"

#include <nlohmann/json.hpp>

#include "daemon/video/sources/url.h"

namespace facetrackd {

std::vector<std::pair<std::string, std::string>> cloud_event_headers(std::string_view json) {
  const auto event = nlohmann::json::parse(json, nullptr, false);
  if (!event.is_object()) {
    return {};
  }
  return {{"content-type", "application/json"},
          {"ce_specversion", "1.0"},
          {"ce_id", event.value("id", "")},
          {"ce_type", "facetrackd." + event.value("event_type", "")},
          {"ce_source", "/facetrackd/" + percent_encode(event.value("instance", ""))},
          {"ce_subject", event.value("camera", "")},
          {"ce_time", event.value("time", "")}};
}

}  // namespace facetrackd
