#include "daemon/outputs/event_formatter.h"

#include <fmt/chrono.h>

#include <cmath>
#include <random>
#include <utility>

#include <nlohmann/json.hpp>

#include "config/names.h"

namespace facetrackd {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

std::string random_word() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string utc_text(std::chrono::system_clock::time_point time) {
  const auto rounded = std::chrono::round<std::chrono::milliseconds>(time);
  const auto second = std::chrono::floor<std::chrono::seconds>(rounded);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(second)),
                     (rounded - second).count());
}

double round_to_milliseconds(double seconds) {
  return static_cast<double>(std::llround(seconds * 1000)) / 1000;
}

}  // namespace

EventFormatter::EventFormatter(std::string instance)
    : instance_(std::move(instance)), run_(random_word()) {}

std::string EventFormatter::format(const Event& event) {
  Json json;
  json["v"] = kFormatVersion;
  json["id"] = fmt::format("{}-{}", run_, ++count_);
  json["event_type"] = name_of(event.type);
  json["time"] = utc_text(event.time);
  json["instance"] = instance_;
  json["camera"] = event.camera;
  json["frame"] = event.frame;
  json["stream_time"] = round_to_milliseconds(event.stream_time);
  json["frame_size"] = {event.frame_size.width, event.frame_size.height};
  if (const auto& track = event.track) {
    json["track"] = track->id;
    json["track_uid"] = fmt::format("{}-{}-{}", run_, event.camera, track->id);
    json["box"] = {track->box.x, track->box.y, track->box.width, track->box.height};
    json["static"] = track->is_static;
  }
  if (!event.reason.empty()) {
    json["reason"] = event.reason;
  }
  if (event.track && event.track->duration) {
    json["duration"] = round_to_milliseconds(*event.track->duration);
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace facetrackd
