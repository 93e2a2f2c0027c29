#include "daemon/web/cluster/merged_status.h"

#include <unordered_map>

#include "base/json.h"

namespace facetrackd::web {
namespace {

/// For a camera that no pod has told of.
Json untold_camera_json(const CameraSettings& settings, const ClusterPod* owner,
                        const MissingPods& missing) {
  const RunningCamera camera{settings, std::make_shared<CameraMonitor>(),
                             std::make_shared<CameraCounter>()};
  camera.counter->lay_out(settings);
  if (!settings.enabled) {
    camera.monitor->note_disabled();
  }
  Json json = Json::parse(camera_status_json(camera));
  json["pod"] = owner != nullptr ? Json(owner->name) : Json();
  if (settings.enabled && owner == nullptr) {
    json.update({{"state", "offline"}, {"cause", "no_owner"}, {"detail", "no pod runs it"}});
  } else if (settings.enabled && missing.contains(owner->name)) {
    json.update({{"state", "unknown"},
                 {"cause", "pod_silent"},
                 {"detail", owner->name + " does not answer"}});
  }
  return json;
}

std::string merge_statuses(Peers& peers, ServiceStatus own) {
  const ClusterState& cluster = *own.cluster;
  std::unordered_map<std::string, Json> told;
  std::map<std::string, Json> pods;
  peers.ask_all({"cameras"}, [&](const std::string& pod, const std::string& body) {
    Json status = Json::parse(body);
    for (Json& camera : status.at("cameras")) {
      const std::string name = camera.at("name");
      camera["pod"] = pod;
      // A pod that was cut off may still run a camera that it has lost.
      if (const ClusterPod* owner = cluster.owner_of(name);
          !told.contains(name) || (owner != nullptr && owner->name == pod)) {
        told[name] = std::move(camera);
      }
    }
    pods[pod] = {{"name", pod}};
    for (const char* key : {"backend", "uptime", "reload_refused", "outputs"}) {
      pods[pod][key] = status.value(key, Json());
    }
  });

  own.cameras.clear();
  Json json = Json::parse(status_json(own));
  json["pods"] = Json::array();
  for (auto& [name, pod] : pods) {
    json["pods"].push_back(std::move(pod));
  }
  json["missing_pods"] = Json::parse(missing_pods_json(peers.missing()));
  for (const CameraSettings& camera : *cluster.cameras) {
    const auto found = told.find(camera.name);
    json["cameras"].push_back(
        found != told.end()
            ? std::move(found->second)
            : untold_camera_json(camera, cluster.owner_of(camera.name), peers.missing()));
  }
  return text_of(json);
}

}  // namespace

std::string MergedStatus::json(Peers& peers, const std::function<ServiceStatus()>& status) {
  const auto asked_at = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  if (made_at_ < asked_at) {
    latest_ = merge_statuses(peers, status());
    made_at_ = std::chrono::steady_clock::now();
  }
  return latest_;
}

}  // namespace facetrackd::web
