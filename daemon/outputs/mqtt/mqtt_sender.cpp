#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "config/addresses.h"
#include "daemon/outputs/mqtt/broker_connection.h"

namespace facetrackd {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A connection that has lasted this long was no failed attempt.
constexpr auto kStableConnectionTime = 5s;
constexpr auto kFreshSnapshot = 5s;

/// Narrows the scope while the broker keeps hanging up. The cause may pass, as a second daemon with
/// the same prefix does, so a wider scope is tried again now and then.
class ScopeChooser {
 public:
  MqttScope scope() const { return static_cast<MqttScope>(hang_ups_ / kHangUpsToNarrow); }

  bool wants_wider_after(Clock::duration connected_for) const {
    return scope() != MqttScope::kAll && connected_for > time_to_widen_;
  }

  /// One more hang-up narrows it again.
  void widen() {
    hang_ups_ -= hang_ups_ % kHangUpsToNarrow + 1;
    is_on_trial_ = true;
  }

  void note_established() {
    is_on_trial_ = false;
    time_to_widen_ = scope() == MqttScope::kAll ? kStableConnectionTime : time_to_widen_;
  }

  void note_hang_up() {
    hang_ups_ = std::min(hang_ups_ + 1, static_cast<int>(MqttScope::kEvents) * kHangUpsToNarrow);
    if (std::exchange(is_on_trial_, false)) {
      time_to_widen_ = std::min<Clock::duration>(2 * time_to_widen_, kLongestTimeToWiden);
    }
  }

 private:
  static constexpr int kHangUpsToNarrow = 2;
  /// A trial that fails shows the daemon as offline for a moment.
  static constexpr auto kLongestTimeToWiden = 15min;

  int hang_ups_ = 0;
  bool is_on_trial_ = false;
  Clock::duration time_to_widen_ = kStableConnectionTime;
};

class MqttSender final : public Sender {
 public:
  MqttSender(const MqttSettings& settings, const OutputContext& context)
      : settings_(settings),
        broker_(host_and_port(settings.host, settings.port)),
        topics_(settings),
        cameras_(context.cameras),
        cluster_(context.cluster),
        privacy_(context.privacy),
        edit_camera_(context.edit_camera) {}

  bool has_same_settings(const Sender& other) const override {
    return settings_ == dynamic_cast<const MqttSender&>(other).settings_;
  }

  std::optional<std::string> body_for(const Event& event) override {
    const EventFilter& filter = settings_.filter;
    if (event.shot && settings_.sends_snapshots && filter.lets_through(event.camera)) {
      const std::scoped_lock lock(mutex_);
      snapshots_[event.camera] = {event.shot, Clock::now()};
    }
    return filter.lets_through(event.type, event.camera) ? std::optional(event_json(event))
                                                         : std::nullopt;
  }

  void send(Spool& spool, Trouble& trouble, const std::stop_token& stop) override {
    MqttEvents events(topics_, spool);
    ScopeChooser chooser;
    BackOff back_off;
    for (bool follows_outage = false; !stop.stop_requested();) {
      std::optional<Clock::time_point> connected;
      try {
        BrokerConnection connection(settings_, topics_, *cameras_, cluster_.get(), edit_camera_,
                                    events, chooser.scope(), stop);
        connected = Clock::now();
        events.start_connection(std::exchange(follows_outage, false),
                                chooser.scope() == MqttScope::kEvents);
        serve(connection, chooser, trouble, stop);
        back_off = {};
      } catch (const std::runtime_error& error) {
        if (connected && events.blame_hang_up()) {
          back_off = {};
          back_off.pause(stop);
          continue;
        }
        if (!stop.stop_requested()) {
          trouble.set(fmt::format("{}: {}", broker_, error.what()));
        }
        // A connection that only waited for Home Assistant has proved nothing.
        const bool may_be_refusal =
            connected && events.may_have_caused_hang_up(kStableConnectionTime);
        const bool was_stable =
            connected && !may_be_refusal && Clock::now() - *connected > kStableConnectionTime;
        if (connected && !was_stable) {
          chooser.note_hang_up();
        } else {
          chooser = {};
        }
        back_off = was_stable ? BackOff() : back_off;
        follows_outage = !may_be_refusal;
        take_snapshots();
        back_off.pause(stop);
      }
    }
  }

 private:
  struct Snapshot {
    std::shared_ptr<const Shot> shot;
    Clock::time_point taken;
  };

  /// Returns at a stop, and to connect again with a wider scope.
  void serve(BrokerConnection& connection, ScopeChooser& chooser, Trouble& trouble,
             const std::stop_token& stop) {
    if (!connection.has_reason_codes() && !std::exchange(has_warned_of_protocol_, true)) {
      spdlog::warn("mqtt: {} lacks MQTT 5, so events that its ACL denies may be lost unnoticed",
                   broker_);
    }
    const Clock::time_point connected = Clock::now();
    connection.publish_online();
    while (!stop.stop_requested() && !chooser.wants_wider_after(Clock::now() - connected)) {
      if (connection.is_established()) {
        chooser.note_established();
        trouble.set(trouble_of(connection, chooser.scope()));
      }
      send_snapshots(connection);
      connection.exchange_messages();
    }
    if (stop.stop_requested()) {
      connection.publish_offline();
    } else {
      chooser.widen();
    }
    connection.disconnect();
  }

  std::string trouble_of(const BrokerConnection& connection, MqttScope scope) const {
    std::string cause = connection.trouble();
    if (cause.empty() && scope != MqttScope::kAll) {
      cause = fmt::format(
          "the broker kept hanging up, so {}; check its ACL and limits, and that no other daemon "
          "has this prefix",
          scope == MqttScope::kEvents ? "only events are sent" : "discovery is left out");
    }
    return cause.empty() ? "" : fmt::format("{}: {}", broker_, cause);
  }

  std::map<std::string, Snapshot> take_snapshots() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(snapshots_, {});
  }

  void send_snapshots(BrokerConnection& connection) {
    if (connection.is_congested()) {
      return;
    }
    for (const auto& [camera, snapshot] : take_snapshots()) {
      if (Clock::now() - snapshot.taken >= kFreshSnapshot) {
        continue;
      }
      if (!connection.may_write(camera)) {
        // It may be a camera that has only just come to this pod.
        const std::scoped_lock lock(mutex_);
        snapshots_.try_emplace(camera, snapshot);
      } else if (privacy_->may_send_shot(camera, snapshot.shot->id)) {
        connection.publish_snapshot(camera, snapshot.shot->jpeg);
      }
    }
  }

  const MqttSettings settings_;
  const std::string broker_;
  const MqttTopics topics_;
  const std::shared_ptr<const RunningCameras> cameras_;
  const std::shared_ptr<const ClusterView> cluster_;
  const std::shared_ptr<const PrivacyPolicy> privacy_;
  const CameraEditor edit_camera_;
  std::mutex mutex_;
  std::map<std::string, Snapshot> snapshots_;  ///< each camera's latest
  bool has_warned_of_protocol_ = false;
};

}  // namespace

std::unique_ptr<Sender> make_mqtt_sender(const MqttSettings& settings,
                                         const OutputContext& context) {
  MqttSettings in_context = settings;
  in_context.has_switches = context.allows_editing;
  return std::make_unique<MqttSender>(in_context, context);
}

}  // namespace facetrackd
