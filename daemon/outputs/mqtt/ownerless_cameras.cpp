#include "daemon/outputs/mqtt/ownerless_cameras.h"

#include <algorithm>
#include <utility>

namespace facetrackd {
namespace {

/// Any camera that changes its pod is without one for a moment.
constexpr std::chrono::seconds kTimeToFindOwner(3);
/// Each takes several subscriptions.
constexpr std::size_t kMostClearedAtOnce = 100;
/// No pod can have this name.
constexpr std::string_view kNoPod = "-";

bool has_lowest_name(const ClusterState& state) {
  return std::ranges::none_of(
      state.pods, [&](const ClusterPod& pod) { return !pod.left_at && pod.name < state.pod; });
}

}  // namespace

std::set<std::string> OwnerlessCameras::update(const ClusterState& state, bool is_sure) {
  const bool is_in_charge = is_sure && state.has_joined && has_lowest_name(state);
  if (std::exchange(is_in_charge_, is_in_charge) != is_in_charge) {
    cameras_.clear();
    if (is_in_charge) {
      session_.subscribe(topics_.owner("+"));
    } else {
      session_.unsubscribe(topics_.owner("+"));
    }
  }
  const Clock::time_point now = Clock::now();
  std::set<std::string> removed;
  for (auto& [name, camera] : cameras_) {
    // Even if this pod's configuration lacks it, since its owner's may be newer.
    if (state.owners.contains(name)) {
      camera.ownerless_since.reset();
      continue;
    }
    camera.ownerless_since = camera.ownerless_since.value_or(now);
    if (now - *camera.ownerless_since < kTimeToFindOwner) {
      continue;
    }
    if (!state.is_configured(name)) {
      if (removed.size() < kMostClearedAtOnce) {
        removed.insert(name);
      }
    } else if (!std::exchange(camera.is_marked_ownerless, true)) {
      // Its last pod may be online again, without it.
      session_.publish(topics_.of_camera(name, "status"), "offline", true);
      session_.publish(topics_.owner(name), kNoPod, true);
    }
  }
  return removed;
}

void OwnerlessCameras::note_owner(const std::string& camera, const std::string& pod) {
  if (pod.empty()) {
    cameras_.erase(camera);
  } else if (is_in_charge_) {
    cameras_[camera].is_marked_ownerless = pod == kNoPod;
  }
}

}  // namespace facetrackd
