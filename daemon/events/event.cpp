#include "daemon/events/event.h"

#include <fmt/chrono.h>

#include "base/json.h"

namespace facetrackd {
namespace {

constexpr int kFormatVersion = 1;

std::string utc_text(std::chrono::system_clock::time_point time) {
  const auto rounded = std::chrono::round<std::chrono::milliseconds>(time);
  const auto second = std::chrono::floor<std::chrono::seconds>(rounded);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(second)),
                     (rounded - second).count());
}

void add_shot(Json& json, const Shot& shot, bool is_final) {
  json["final"] = is_final;
  json["quality"] = to_thousandths(shot.quality);
  json["url"] = fmt::format("/api/v1/shots/{}.jpg", shot.id);
  json["path"] = shot.path;
  json["shot_frame"] = shot.frame;
  json["box_in_shot"] = shot.face_in_shot.xywh();
}

}  // namespace

std::string event_json(const Event& event) {
  Json json;
  json["v"] = kFormatVersion;
  json["id"] = event.id;
  json["event_type"] = name_of(kEventTypeNames, event.type);
  json["time"] = utc_text(event.time);
  json["instance"] = event.instance;
  json["camera"] = event.camera;
  if (event.epoch > 0) {
    json["epoch"] = event.epoch;
  }
  if (!event.file.empty()) {
    json["file"] = event.file;
  }
  json["frame"] = event.frame;
  json["stream_time"] = to_thousandths(event.stream_time);
  json["frame_size"] = {event.frame_size.width, event.frame_size.height};
  if (const auto& track = event.track) {
    json["track"] = track->id;
    json["track_uid"] = track->uid;
    json["box"] = (event.shot ? event.shot->face : track->box).xywh();
    json["static"] = track->is_static;
  }
  const auto add_word = [&](const char* key, const std::string& word) {
    if (!word.empty()) {
      json[key] = word;
    }
  };
  add_word("zone", event.zone);
  add_word("line", event.line);
  if (event.direction) {
    json["direction"] = event.direction == Direction::kIn ? "in" : "out";
  }
  add_word("reason", event.reason);
  if (event.dwell) {
    json["dwell"] = to_thousandths(*event.dwell);
  }
  if (event.shot) {
    add_shot(json, *event.shot, event.is_final_shot);
  }
  if (event.track && event.track->duration) {
    json["duration"] = to_thousandths(*event.track->duration);
  }
  return text_of(json);
}

}  // namespace facetrackd
