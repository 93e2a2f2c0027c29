#pragma once

#include <map>
#include <set>

#include "daemon/outputs/mqtt/mqtt_session.h"
#include "daemon/outputs/mqtt/mqtt_topics.h"
#include "daemon/status/cluster_view.h"

namespace facetrackd {

/// Looks after the cameras that have topics at the broker, and no pod. Only the live pod with the
/// lowest name does so, and it reads one topic of each camera: `owner`.
class OwnerlessCameras {
 public:
  /// Both must outlive this.
  OwnerlessCameras(const MqttTopics& topics, MqttSession& session)
      : topics_(topics), session_(session) {}

  /// Shows the configured ones as offline, and returns some of the others, whose topics are to be
  /// cleared. It does neither unless the pod is sure that it is a member.
  std::set<std::string> update(const ClusterState& state, bool is_sure);

  void note_owner(const std::string& camera, const std::string& pod);

 private:
  using Clock = std::chrono::steady_clock;

  struct AtBroker {
    bool is_marked_ownerless = false;
    std::optional<Clock::time_point> ownerless_since;
  };

  const MqttTopics& topics_;
  MqttSession& session_;
  bool is_in_charge_ = false;
  std::map<std::string, AtBroker> cameras_;
};

}  // namespace facetrackd
