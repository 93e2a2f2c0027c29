#pragma once

#include "daemon/outputs/mqtt/mqtt_events.h"
#include "daemon/outputs/mqtt/pod_cameras.h"

namespace facetrackd {

/// Some brokers hang up on what they do not allow, so less is published until they stop.
enum class MqttScope { kAll, kWithoutDiscovery, kEvents };

/// Publishes events, states and discovery over one connection, and clears what is out of date.
/// Every call throws as MqttSession's do.
class BrokerConnection {
 public:
  /// All that it is given must outlive it. `cluster` is null on a single host.
  BrokerConnection(const MqttSettings& settings, const MqttTopics& topics,
                   const RunningCameras& running, const ClusterView* cluster,
                   const CameraEditor& edit_camera, MqttEvents& events, MqttScope scope,
                   const std::stop_token& stop);

  bool has_reason_codes() const { return session_.has_reason_codes(); }
  bool is_congested() const { return session_.is_congested(); }

  void publish_online();
  /// Whether the broker has answered all that is published at the start.
  bool is_established() const { return !online_message_; }

  /// A pod may not, while another could be the camera's owner.
  bool may_write(std::string_view camera) const { return !pod_ || pod_->may_write(camera); }
  void publish_snapshot(const std::string& camera, std::string_view jpeg);

  /// Call it in a loop; it waits a little for the broker.
  void exchange_messages();

  /// What the broker refuses, if anything.
  std::string trouble() const;

  void publish_offline();
  /// Waits a moment for the last answers, and leaves without the will.
  void disconnect();

 private:
  using Clock = std::chrono::steady_clock;

  bool announces() const { return settings_.announces && scope_ == MqttScope::kAll; }
  /// A pod that is no member has no cameras, though old announcements may name it.
  std::string_view availability() const {
    return !pod_ || pod_->has_joined() ? "online" : "offline";
  }
  int publish_availability();
  int retain(const std::string& topic, std::string_view payload);
  void retry_refused();
  void receive();
  void handle_answer(const MqttSession::Answer& answer);
  void handle_message(const MqttSession::Incoming& message);
  void note_in_cluster(PodCameras& pod, const std::string& topic, const std::string& payload);
  void switch_camera(const std::string& camera, const std::string& payload);
  void announce(const std::string& topic, const std::string& earlier, const std::string& next);
  void publish_states();
  void replace(Retained& published, const Retained& next, bool are_announcements);

  const MqttSettings& settings_;
  const MqttTopics& topics_;
  const RunningCameras& running_;
  const CameraEditor& edit_camera_;
  MqttEvents& events_;
  const MqttScope scope_;
  MqttSession session_;
  std::optional<PodCameras> pod_;  ///< only in a cluster
  std::optional<int> online_message_;
  std::string_view published_availability_;
  const Clock::time_point started_ = Clock::now();
  bool is_scanning_retained_ = false;
  Clock::time_point next_states_;
  CameraList cameras_;  ///< that are to be announced
  Retained wanted_announcements_;
  // What the broker has: as we last published it, or in a cluster as we last heard it.
  Retained announcements_;
  Retained states_;
  std::map<int, std::string> unanswered_;       ///< the topics of retained messages
  std::map<std::string, std::string> refused_;  ///< the broker's reasons, by retained topic
  Clock::time_point next_retry_;
  int recoveries_seen_ = events_.recoveries();
  bool is_snapshot_too_large_ = false;
};

}  // namespace facetrackd
