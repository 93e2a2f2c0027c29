#include "daemon/cluster/membership.h"

namespace facetrackd::cluster {

Epochs share_of(const OwnerTable& table, const std::string& pod, const std::string& run) {
  const auto holding = table.pods.find(pod);
  if (holding == table.pods.end() || holding->second.run != run) {
    return {};
  }
  Epochs share = holding->second.cameras;
  std::erase_if(share,
                [&](const auto& camera) { return holding->second.leaving.contains(camera.first); });
  return share;
}

ClusterMembership membership_of(const std::string& pod, const OwnerTable& table, const Pods& pods,
                                const CameraLoads& cameras) {
  ClusterMembership result{.pod = pod};
  Load capacity = 0;
  for (const auto& [name, facts] : pods) {
    result.pods.push_back({name, facts.address});
    capacity += facts.capacity;
    result.unowned_cameras += facts.unknown;
    result.own_capacity += name == pod ? weight_of(facts.capacity) : 0;
  }
  const auto add_former = [&](const std::string& name, std::chrono::sys_seconds left_at) {
    if (!pods.contains(name)) {
      result.pods.push_back({.name = name, .left_at = left_at});
    }
  };
  for (const auto& [name, holding] : table.pods) {
    add_former(name, std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
    if (const auto live = pods.find(name); live != pods.end() && live->second.run == holding.run) {
      for (const auto& [camera, epoch] : holding.cameras) {
        result.owners.emplace(camera, name);
      }
    }
  }
  for (const auto& [name, left_at] : table.former) {
    add_former(name, std::chrono::sys_seconds(std::chrono::seconds(left_at)));
  }
  Load total = 0;
  Load own = 0;
  for (const auto& [camera, load] : cameras) {
    const auto owner = result.owners.find(camera);
    const bool is_owned = owner != result.owners.end();
    result.enabled_cameras += load > 0 ? 1 : 0;
    result.unowned_cameras += load > 0 && !is_owned ? 1 : 0;
    total += load;
    own += is_owned && owner->second == pod ? load : 0;
  }
  result.weight = weight_of(total);
  result.own_weight = weight_of(own);
  result.capacity = weight_of(capacity);
  return result;
}

}  // namespace facetrackd::cluster
