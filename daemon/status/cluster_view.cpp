#include "daemon/status/cluster_view.h"

#include <algorithm>
#include <utility>

namespace facetrackd {

const ClusterPod* ClusterState::owner_of(std::string_view camera) const {
  const auto owner = owners.find(camera);
  const auto found = owner == owners.end()
                         ? pods.end()
                         : std::ranges::find(pods, owner->second, &ClusterPod::name);
  return found == pods.end() ? nullptr : &*found;
}

std::size_t ClusterState::live_pods() const {
  return std::ranges::count_if(pods, [](const ClusterPod& one) { return !one.left_at; });
}

std::shared_ptr<const ClusterState> ClusterView::now() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void ClusterView::set_membership(ClusterMembership membership) {
  const std::scoped_lock lock(mutex_);
  state_ = std::make_shared<ClusterState>(
      ClusterState{std::move(membership), state_->cameras, state_->camera_names});
}

void ClusterView::set_cameras(std::vector<CameraSettings> cameras) {
  auto names = std::make_shared<ClusterState::Names>();
  for (const CameraSettings& camera : cameras) {
    names->insert(camera.name);
  }
  const std::scoped_lock lock(mutex_);
  auto next = std::make_shared<ClusterState>(*state_);
  next->cameras = std::make_shared<std::vector<CameraSettings>>(std::move(cameras));
  next->camera_names = std::move(names);
  state_ = std::move(next);
}

}  // namespace facetrackd
