#pragma once

#include <map>
#include <set>

#include "daemon/outputs/mqtt/ownerless_cameras.h"

namespace facetrackd {

/// Decides which cameras' retained topics a pod may write, over one connection. It subscribes to
/// those topics, so that the pod can put right what an earlier owner wrote too late.
class PodCameras {
 public:
  /// All that it is given must outlive it. Its calls throw as MqttSession's do.
  PodCameras(const MqttTopics& topics, const ClusterView& cluster, MqttSession& session,
             bool with_discovery);

  /// Call it before writing.
  void update(const CameraList& running);

  bool has_joined() const { return has_joined_; }
  /// Whether it is subscribed to the camera's topics.
  bool follows(std::string_view camera) const { return followed_.contains(camera); }
  bool may_write(std::string_view camera) const;

  /// Returns whether `update` would now allow more.
  bool handle(const MqttSession::Answer& answer);
  /// What the broker has in the camera's topic `owner`.
  void note_owner(const std::string& camera, const std::string& pod);

 private:
  using Clock = std::chrono::steady_clock;

  struct Followed {
    std::string owner_at_broker;
    bool is_heard = false;  ///< whether all that the broker has of it has arrived
    bool may_write = false;
  };

  void follow(const std::set<std::string>& cameras);
  void start_round_trip();

  const MqttTopics& topics_;
  const ClusterView& cluster_;
  MqttSession& session_;
  const bool with_discovery_;
  OwnerlessCameras ownerless_;
  std::map<std::string, Followed, std::less<>> followed_;
  int round_trip_ = 0;  ///< the number of the last one
  Clock::time_point updated_ = Clock::now();
  bool has_joined_ = false;
};

}  // namespace facetrackd
