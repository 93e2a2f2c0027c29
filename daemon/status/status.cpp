#include "daemon/status/status.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/json.h"
#include "config/names.h"
#include "config/vision.h"
#include "daemon/video/sources/source.h"

namespace facetrackd {
namespace {

double to_tenths(double number) {
  return std::round(10 * number) / 10;
}

Json point_json(const Place& place) {
  return {place.x, place.y};
}

Json counts_of(const RunningCamera& camera, const CameraHealth& health) {
  const Counts counts = camera.counter->counts();
  Json json{{"count", counts.present},
            {"tracks", health.tracks},
            {"zones", Json::object()},
            {"lines", Json::object()}};
  for (const ZoneCount& zone : counts.zones) {
    Json points;
    std::ranges::transform(zone.zone.area.corners, std::back_inserter(points), point_json);
    json["zones"][zone.zone.name] = {{"count", zone.inside()},
                                     {"entered", zone.entered},
                                     {"left", zone.left},
                                     {"dwell", to_thousandths(zone.dwell)},
                                     {"points", points}};
  }
  for (const auto& [line, in, out] : counts.lines) {
    json["lines"][line.name] = {
        {"in", in}, {"out", out}, {"points", {point_json(line.from), point_json(line.to)}}};
  }
  return json;
}

Json camera_json(const RunningCamera& camera) {
  const CameraHealth health = camera.monitor->health();
  return {{"name", camera.settings.name},
          {"title", camera.settings.title},
          {"enabled", camera.settings.enabled},
          {"included", !camera.settings.included_file.empty()},
          {"source", describe(camera.settings.source)},
          {"state", state_word(health.state)},
          {"cause", health.cause},
          {"detail", health.detail},
          {"frame_size", {health.frame_size.width, health.frame_size.height}},
          {"shown_size", {health.shown_size.width, health.shown_size.height}},
          {"decoder", health.uses_nvdec ? "nvdec" : "software"},
          {"models", model_names(camera.settings.detector)},
          {"frame_rate", to_tenths(health.frame_rate)},
          {"latency_ms", to_tenths(1000 * health.latency)},
          {"frames", health.frames},
          {"dropped", health.dropped},
          {"scans", health.scans},
          {"scanned_pictures", to_thousandths(health.scanned_pictures)},
          {"faces", health.faces},
          {"pictures", name_of(kPicturesNames, camera.settings.pictures)},
          {"counts", counts_of(camera, health)}};
}

Json cluster_json(const ClusterState& cluster) {
  return {{"name", cluster.name},
          {"pod", cluster.pod},
          {"joined", cluster.has_joined},
          {"trouble", cluster.trouble},
          {"pods", cluster.live_pods()},
          {"cameras", cluster.enabled_cameras},
          {"unowned", cluster.unowned_cameras},
          {"weight", cluster.weight},
          {"capacity", cluster.capacity}};
}

}  // namespace

std::string status_json(const ServiceStatus& status) {
  Json json{{"instance", status.instance},        {"backend", status.backend},
            {"uptime", to_tenths(status.uptime)}, {"reload_refused", status.refusal},
            {"cameras", Json::array()},           {"outputs", Json::array()}};
  for (const auto& camera : status.cameras) {
    json["cameras"].push_back(camera_json(*camera));
  }
  for (const OutputHealth& output : status.outputs) {
    json["outputs"].push_back({{"name", output.name},
                               {"waiting", output.waiting},
                               {"lost", output.lost},
                               {"trouble", output.trouble}});
  }
  if (status.cluster) {
    json["cluster"] = cluster_json(*status.cluster);
  }
  return text_of(json);
}

std::string camera_status_json(const RunningCamera& camera) {
  return text_of(camera_json(camera));
}

std::string counts_json(const RunningCamera& camera) {
  return text_of(counts_of(camera, camera.monitor->health()));
}

std::string tracks_json(const RunningCamera& camera) {
  const auto [stamp, faces] = camera.monitor->in_view();
  Json json{{"frame", stamp.number},
            {"stream_time", to_thousandths(stamp.stream_time)},
            {"frame_size", {stamp.stored_size.width, stamp.stored_size.height}},
            {"tracks", Json::array()}};
  for (const TrackedFace& face : faces) {
    json["tracks"].push_back(
        {{"track", face.id}, {"box", stamp.stored(face.box).xywh()}, {"static", face.is_static}});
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
