#include "daemon/outputs/mqtt/pod_cameras.h"

#include <utility>

namespace facetrackd {
namespace {

/// After a longer one, as in a frozen pod, news of another owner may wait in the socket.
constexpr std::chrono::seconds kLongestPauseInUpdates(2);

}  // namespace

PodCameras::PodCameras(const MqttTopics& topics, const ClusterView& cluster, MqttSession& session,
                       bool with_discovery)
    : topics_(topics),
      cluster_(cluster),
      session_(session),
      with_discovery_(with_discovery),
      ownerless_(topics, session) {}

void PodCameras::update(const CameraList& running) {
  const Clock::time_point now = Clock::now();
  if (now - std::exchange(updated_, now) > kLongestPauseInUpdates) {
    for (auto& [name, camera] : followed_) {
      camera.is_heard = false;
    }
    start_round_trip();
  }
  const bool is_sure = cluster_.is_lease_fresh();
  const std::shared_ptr<const ClusterState> state = cluster_.now();
  has_joined_ = state->has_joined;
  const auto is_own = [&](const std::string& camera) {
    const ClusterPod* owner = state->owner_of(camera);
    return has_joined_ && owner != nullptr && owner->name == state->pod;
  };

  // The topics of a removed camera are cleared by writing nothing to them.
  std::set<std::string> to_write = ownerless_.update(*state, is_sure);
  for (const auto& camera : running) {
    if (is_own(camera->settings.name)) {
      to_write.insert(camera->settings.name);
    }
  }
  std::set<std::string> to_follow = to_write;
  for (const auto& [name, camera] : followed_) {
    if (!to_write.contains(name) && is_own(name)) {
      to_follow.insert(name);
      if (!state->is_configured(name)) {
        to_write.insert(name);
      }
    }
  }
  follow(to_follow);

  for (auto& [name, camera] : followed_) {
    // A pod that is cut off from the API server learns only from the broker that it was replaced.
    const bool is_undisputed =
        is_sure || camera.owner_at_broker.empty() || camera.owner_at_broker == state->pod;
    camera.may_write = camera.is_heard && is_undisputed && to_write.contains(name);
  }
}

void PodCameras::follow(const std::set<std::string>& cameras) {
  for (auto camera = followed_.begin(); camera != followed_.end();) {
    if (cameras.contains(camera->first)) {
      ++camera;
      continue;
    }
    for (const std::string& pattern : topics_.patterns_of(camera->first, with_discovery_)) {
      session_.unsubscribe(pattern);
    }
    camera = followed_.erase(camera);
  }
  const std::size_t kept = followed_.size();
  for (const std::string& camera : cameras) {
    if (followed_.try_emplace(camera).second) {
      for (const std::string& pattern : topics_.patterns_of(camera, with_discovery_)) {
        session_.subscribe(pattern);
      }
    }
  }
  if (followed_.size() > kept) {
    start_round_trip();
  }
}

void PodCameras::start_round_trip() {
  // This request changes nothing, and its answer follows all that the broker has for us by then.
  round_trip_ = session_.unsubscribe(topics_.trial());
}

bool PodCameras::may_write(std::string_view camera) const {
  const auto found = followed_.find(camera);
  return found != followed_.end() && found->second.may_write &&
         Clock::now() - updated_ <= kLongestPauseInUpdates;
}

bool PodCameras::handle(const MqttSession::Answer& answer) {
  if (answer.message != round_trip_) {
    return false;
  }
  round_trip_ = 0;
  for (auto& [name, camera] : followed_) {
    camera.is_heard = true;
  }
  return true;
}

void PodCameras::note_owner(const std::string& camera, const std::string& pod) {
  ownerless_.note_owner(camera, pod);
  if (const auto found = followed_.find(camera); found != followed_.end()) {
    found->second.owner_at_broker = pod;
  }
}

}  // namespace facetrackd
