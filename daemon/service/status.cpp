#include "daemon/service/status.h"

#include <fmt/core.h>

#include <cmath>

#include <nlohmann/json.hpp>

#include "daemon/video/source.h"

namespace facetrackd {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double to_tenths(double number) {
  return std::round(10 * number) / 10;
}

Json json_of(const BoardCamera& camera) {
  const CameraHealth health = camera.monitor->health();
  return {{"name", camera.settings.name},
          {"title", camera.settings.title},
          {"source", describe(camera.settings.source)},
          {"state", state_word(health.state)},
          {"cause", health.cause},
          {"detail", health.detail},
          {"frame_size", {health.frame_size.width, health.frame_size.height}},
          {"decoder", health.uses_nvdec ? "nvdec" : "software"},
          {"frame_rate", to_tenths(health.frame_rate)},
          {"latency_ms", to_tenths(1000 * health.latency)},
          {"frames", health.frames},
          {"dropped", health.dropped},
          {"faces", health.faces}};
}

}  // namespace

std::string verdict_json(const Verdict& verdict) {
  return text_of({{"accepted", verdict.is_accepted}, {"text", verdict.text}});
}

std::string status_json(const ServiceStatus& status) {
  Json json{{"instance", status.instance},        {"backend", status.backend},
            {"uptime", to_tenths(status.uptime)}, {"reload_refused", status.refusal},
            {"cameras", Json::array()},           {"outputs", Json::array()}};
  for (const auto& camera : status.cameras) {
    json["cameras"].push_back(json_of(*camera));
  }
  for (const OutputHealth& output : status.outputs) {
    json["outputs"].push_back({{"name", output.name},
                               {"waiting", output.waiting},
                               {"lost", output.lost},
                               {"trouble", output.trouble}});
  }
  return text_of(json);
}

std::string status_line(const ServiceStatus& status) {
  int online = 0;
  int faces = 0;
  for (const auto& camera : status.cameras) {
    const CameraHealth health = camera->monitor->health();
    online += health.state == CameraState::kOnline ? 1 : 0;
    faces += health.faces;
  }
  std::string line = fmt::format("Cameras online: {} of {}; faces: {}; back end: {}", online,
                                 status.cameras.size(), faces, status.backend);
  for (const OutputHealth& output : status.outputs) {
    line += output.trouble.empty() ? "" : fmt::format("; {} failing", output.name);
  }
  return line + (status.refusal.empty() ? "" : "; the last reload was refused");
}

}  // namespace facetrackd
