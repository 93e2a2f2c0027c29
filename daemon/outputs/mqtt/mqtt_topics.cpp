#include "daemon/outputs/mqtt/mqtt_topics.h"

#include <fmt/format.h>

#include <utility>

#include "base/digest.h"
#include "base/json.h"
#include "config/names.h"

namespace facetrackd {
namespace {

constexpr std::size_t kIdDigits = 12;

std::string id_for(const std::string& prefix) {
  return "facetrackd" + sha256_hex(prefix).substr(0, kIdDigits);
}

std::string zone_leaf(const std::string& zone) {
  return fmt::format("zones/{}/count", zone);
}

std::string line_leaf(const std::string& line, std::string_view direction) {
  return fmt::format("lines/{}/{}", line, direction);
}

}  // namespace

MqttTopics::MqttTopics(MqttSettings settings)
    : settings_(std::move(settings)),
      own_prefix_(settings_.prefix + (settings_.pod.empty() ? "" : "/pods/" + settings_.pod)),
      id_(id_for(settings_.prefix)),
      client_id_(id_for(own_prefix_)),
      states_start_(settings_.prefix + "/cameras/"),
      announcements_start_(fmt::format("{}/device/{}_", settings_.discovery_prefix, id_)) {}

std::string MqttTopics::of_camera(std::string_view camera, std::string_view leaf) const {
  return fmt::format("{}{}/{}", states_start_, camera, leaf);
}

std::string MqttTopics::announcement_topic(std::string_view camera) const {
  return fmt::format("{}{}/config", announcements_start_, camera);
}

std::string_view MqttTopics::camera_of(std::string_view topic) const {
  if (is_our_announcement(topic)) {
    return leading_word(topic.substr(announcements_start_.size()));
  }
  return is_our_state(topic) ? leading_word(topic.substr(states_start_.size())) : "";
}

std::string MqttTopics::camera_switched_by(std::string_view topic) const {
  const std::string_view name = camera_of(topic);
  return settings_.has_switches && is_name(name) && topic == switch_command(name)
             ? std::string(name)
             : "";
}

Retained MqttTopics::states(const CameraList& cameras) const {
  Retained states;
  for (const auto& camera : cameras) {
    const std::string& name = camera->settings.name;
    const Counts counts = camera->counter->counts();
    const bool is_online = camera->monitor->health().state == CameraState::kOnline;
    states[of_camera(name, "status")] = is_online ? "online" : "offline";
    states[of_camera(name, "count")] = std::to_string(counts.present);
    if (!settings_.pod.empty()) {
      states[owner(name)] = settings_.pod;
    }
    if (settings_.has_switches) {
      states[of_camera(name, "enabled")] = camera->settings.enabled ? "ON" : "OFF";
    }
    for (const ZoneCount& zone : counts.zones) {
      states[of_camera(name, zone_leaf(zone.zone.name))] = std::to_string(zone.inside());
    }
    for (const auto& [line, in, out] : counts.lines) {
      states[of_camera(name, line_leaf(line.name, "in"))] = std::to_string(in);
      states[of_camera(name, line_leaf(line.name, "out"))] = std::to_string(out);
    }
  }
  return states;
}

Retained MqttTopics::announcements(const CameraList& cameras) const {
  Retained announcements;
  for (const auto& camera : cameras) {
    announcements[announcement_topic(camera->settings.name)] = announcement_for(camera->settings);
  }
  return announcements;
}

std::string MqttTopics::announcement_for(const CameraSettings& camera) const {
  const std::string device = fmt::format("{}_{}", id_, camera.name);
  Json components;
  const auto add = [&](const std::string& key, const char* platform, const std::string& name,
                       const Json& more) {
    // No name has a colon, so no two pairs of a camera and a key give the same id.
    components[key] = {{"platform", platform}, {"unique_id", device + ':' + key}, {"name", name}};
    components[key].update(more);
  };
  const auto add_sensor = [&](const std::string& key, const std::string& name,
                              const std::string& leaf, const char* kind) {
    add(key, "sensor", name,
        {{"state_topic", of_camera(camera.name, leaf)},
         {"state_class", kind},
         {"unit_of_measurement", "faces"},
         {"icon", "mdi:face-recognition"}});
  };
  add_sensor("count", "Faces", "count", "measurement");
  add("face", "binary_sensor", "Face in view",
      {{"state_topic", of_camera(camera.name, "count")},
       {"value_template", "{{ 'ON' if value | int(0) > 0 else 'OFF' }}"}});
  for (const Zone& zone : camera.zones) {
    add_sensor("zone_" + zone.name, "Faces in " + zone.name, zone_leaf(zone.name), "measurement");
  }
  for (const CountingLine& line : camera.lines) {
    for (const char* direction : {"in", "out"}) {
      add_sensor(fmt::format("line_{}_{}", line.name, direction),
                 fmt::format("{} {}", line.name, direction), line_leaf(line.name, direction),
                 "total_increasing");
    }
  }
  Json types = Json::array();
  for (const auto& type : kEventTypeNames) {
    types.push_back(type.name);
  }
  add("events", "event", "Event",
      {{"state_topic", of_camera(camera.name, "events")}, {"event_types", types}});
  if (settings_.sends_snapshots && camera.allows_shots) {
    add("snapshot", "image", "Best shot",
        {{"image_topic", of_camera(camera.name, "snapshot")}, {"content_type", "image/jpeg"}});
  }
  if (settings_.has_switches) {
    // Unlike the others, it must be available while the camera is offline.
    add("enabled", "switch", "Enabled",
        {{"state_topic", of_camera(camera.name, "enabled")},
         {"command_topic", switch_command(camera.name)},
         {"availability", Json::array({{{"topic", available()}}})}});
  }
  return text_of(
      {{"device",
        {{"identifiers", Json::array({device})},
         {"name", camera.title},
         {"manufacturer", "facetrackd"},
         {"model", settings_.instance}}},
       {"origin", {{"name", "facetrackd"}, {"sw_version", FACETRACKD_VERSION}}},
       {"availability", {{{"topic", available()}}, {{"topic", of_camera(camera.name, "status")}}}},
       {"availability_mode", "all"},
       {"components", components}});
}

std::vector<std::string> MqttTopics::state_patterns(std::string_view camera) const {
  return {of_camera(camera, "status"), of_camera(camera, "count"), of_camera(camera, "enabled"),
          of_camera(camera, zone_leaf("+")), of_camera(camera, line_leaf("+", "+"))};
}

std::vector<std::string> MqttTopics::patterns() const {
  std::vector<std::string> patterns = state_patterns("+");
  patterns.push_back(settings_.discovery_prefix + "/device/+/config");
  return patterns;
}

std::vector<std::string> MqttTopics::patterns_of(std::string_view camera,
                                                 bool with_discovery) const {
  std::vector<std::string> patterns = state_patterns(camera);
  patterns.push_back(owner(camera));
  if (with_discovery) {
    patterns.push_back(announcement_topic(camera));
  }
  return patterns;
}

bool MqttTopics::is_our_state(std::string_view topic) const {
  return topic.starts_with(states_start_);
}

bool MqttTopics::is_our_announcement(std::string_view topic) const {
  return topic.starts_with(announcements_start_);
}

std::optional<std::string> with_removals(const std::string& earlier, const std::string& next) {
  constexpr std::size_t kLongestOfOurs = 200'000;
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) { return depth < 8; };
  if (earlier.empty() || earlier == next || earlier.size() > kLongestOfOurs) {
    return std::nullopt;
  }
  const Json before = Json::parse(earlier, is_shallow, false);
  if (!before.contains("components")) {
    return std::nullopt;
  }
  Json after = Json::parse(next);
  const std::size_t kept = after["components"].size();
  for (const auto& [key, component] : before["components"].items()) {
    if (!after["components"].contains(key) && component.contains("platform")) {
      after["components"][key] = {{"platform", component["platform"]}};
    }
  }
  return after["components"].size() > kept ? std::optional(text_of(after)) : std::nullopt;
}

}  // namespace facetrackd
