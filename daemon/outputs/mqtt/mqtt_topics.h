#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/outputs/mqtt/mqtt.h"
#include "daemon/status/running_cameras.h"

namespace facetrackd {

/// Payloads by topic.
using Retained = std::map<std::string, std::string>;

/// The topics and payloads of states, and of Home Assistant's discovery.
class MqttTopics {
 public:
  explicit MqttTopics(MqttSettings settings);

  const std::string& client_id() const { return client_id_; }

  /// This daemon's, or this pod's.
  std::string available() const { return own_prefix_ + "/available"; }
  /// Only in a cluster.
  std::string owner(std::string_view camera) const { return of_camera(camera, "owner"); }
  std::string of_camera(std::string_view camera, std::string_view leaf) const;
  std::string switch_command(std::string_view camera) const {
    return of_camera(camera, "enabled/set");
  }
  /// Empty unless the topic is a switch_command() that this daemon obeys.
  std::string camera_switched_by(std::string_view topic) const;
  std::string home_assistant_status() const { return settings_.discovery_prefix + "/status"; }
  // For `doctor`, which tries the broker's ACL on topics that mean nothing to anyone.
  std::string trial() const { return settings_.prefix + "/doctor"; }
  std::string discovery_trial() const {
    return settings_.discovery_prefix + "/device/" + id_ + "/doctor";
  }

  Retained states(const CameraList& cameras) const;
  Retained announcements(const CameraList& cameras) const;

  /// They match every state, and every announcement, that this daemon may ever have retained.
  std::vector<std::string> patterns() const;
  /// Likewise for one camera of a cluster.
  std::vector<std::string> patterns_of(std::string_view camera, bool with_discovery) const;
  /// Empty unless the topic is one of our states or announcements.
  std::string_view camera_of(std::string_view topic) const;
  bool is_our_state(std::string_view topic) const;
  bool is_our_announcement(std::string_view topic) const;

 private:
  std::vector<std::string> state_patterns(std::string_view camera) const;
  std::string announcement_topic(std::string_view camera) const;
  std::string announcement_for(const CameraSettings& camera) const;

  MqttSettings settings_;
  std::string own_prefix_;  ///< of what a pod does not share with the others
  std::string id_;          ///< for Home Assistant; it follows from the prefix
  std::string client_id_;
  std::string states_start_;
  std::string announcements_start_;
};

/// Home Assistant drops an entity only if it is told to. Returns the announcement that does so, to
/// go before `next`, if any of `earlier`'s entities are gone.
std::optional<std::string> with_removals(const std::string& earlier, const std::string& next);

}  // namespace facetrackd
