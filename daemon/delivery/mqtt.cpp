#include "daemon/delivery/mqtt.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "config/addresses.h"
#include "daemon/delivery/mqtt_session.h"
#include "daemon/delivery/mqtt_topics.h"

namespace facetrackd {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostInFlight = 20;
constexpr auto kPumpInterval = 25ms;
constexpr auto kStateInterval = 250ms;
constexpr auto kPatienceWithGoodbye = 150ms;
/// A connection that has lasted this long was no failed attempt.
constexpr auto kSoundConnection = 5s;
/// For which the broker may tell what it has retained from earlier runs.
constexpr auto kStockTakingTime = 5s;

/// What is said and heard over one connection.
class Conversation {
 public:
  Conversation(const MqttSettings& settings, const MqttTopics& topics, const CameraBoard& board,
               Spool& spool, const std::stop_token& stop)
      : settings_(settings),
        topics_(topics),
        board_(board),
        spool_(spool),
        session_(settings, topics.id(), topics.available(), stop) {
    for (const std::string& pattern : topics_.patterns()) {
      session_.subscribe(pattern);
    }
    if (settings.announces) {
      session_.subscribe(topics_.home_assistant_status());
    }
    tell_states();
    session_.publish(topics_.available(), "online", true);
  }

  MqttSession& session() { return session_; }

  void take_turn() {
    const Clock::time_point now = Clock::now();
    if (now >= next_states_ && !session_.is_congested()) {
      next_states_ = now + kStateInterval;
      tell_states();
    }
    if (is_taking_stock_ && now - started_ > kStockTakingTime) {
      is_taking_stock_ = false;
      for (const std::string& pattern : topics_.patterns()) {
        session_.unsubscribe(pattern);
      }
    }
    send_letters();
    listen();
    spool_.tend();
  }

  void say_goodbye() {
    tell_states();
    // Its acknowledgement shows that the broker has read all before it.
    const int farewell = session_.deliver(topics_.available(), "offline", true);
    for (const auto deadline = Clock::now() + kPatienceWithGoodbye; Clock::now() < deadline;) {
      if (std::ranges::count(listen(), farewell) > 0) {
        session_.disconnect();
        return;
      }
    }
  }

 private:
  struct InFlight {
    std::uint64_t letter = 0;
    int message = 0;
    bool is_acknowledged = false;
  };

  void send_letters() {
    while (in_flight_.size() < kMostInFlight) {
      const std::optional<Spool::Letter> letter = spool_.next_after(last_sent_);
      if (!letter) {
        return;
      }
      last_sent_ = letter->number;
      const std::string topic = topics_.of_camera(letter->camera, "events");
      in_flight_.push_back({last_sent_, session_.deliver(topic, letter->body, false)});
    }
  }

  /// Returns the messages that were acknowledged.
  std::vector<int> listen() {
    const MqttSession::News news = session_.pump(kPumpInterval);
    for (InFlight& sent : in_flight_) {
      sent.is_acknowledged |= std::ranges::count(news.acknowledged, sent.message) > 0;
    }
    for (; !in_flight_.empty() && in_flight_.front().is_acknowledged; in_flight_.pop_front()) {
      spool_.confirm(in_flight_.front().letter);
    }
    for (const MqttSession::Incoming& message : news.messages) {
      hear(message);
    }
    return news.acknowledged;
  }

  void hear(const MqttSession::Incoming& message) {
    const auto& [topic, payload, was_retained] = message;
    if (topic == topics_.home_assistant_status() && payload == "online" && !was_retained) {
      for (const auto& [announced, announcement] : announcements_) {
        session_.publish(announced, announcement, true);
      }
    } else if (was_retained && topics_.is_our_announcement(topic)) {
      const auto current = announcements_.find(topic);
      if (current == announcements_.end()) {
        session_.publish(topic, "", true);
      } else if (current->second != payload) {
        announce(topic, payload, current->second);
      }
    } else if (was_retained && topics_.is_our_state(topic) && !states_.contains(topic)) {
      session_.publish(topic, "", true);
    }
  }

  void announce(const std::string& topic, const std::string& earlier, const std::string& next) {
    if (const std::optional<std::string> removals = with_removals(earlier, next)) {
      session_.publish(topic, *removals, true);
    }
    session_.publish(topic, next, true);
  }

  void tell_states() {
    BoardCameras cameras = board_.all();
    std::erase_if(cameras, [&](const auto& camera) {
      return !settings_.filter.lets_through(camera->settings.name);
    });
    if (cameras != cameras_) {
      cameras_ = cameras;
      replace(announcements_, topics_.announcements(cameras), true);
    }
    replace(states_, topics_.states(cameras), false);
  }

  void replace(Retained& told, Retained next, bool are_announcements) {
    for (const auto& [topic, payload] : told) {
      if (!next.contains(topic)) {
        session_.publish(topic, "", true);
      }
    }
    for (const auto& [topic, payload] : next) {
      if (const std::string& earlier = told[topic]; earlier != payload && are_announcements) {
        announce(topic, earlier, payload);
      } else if (earlier != payload) {
        session_.publish(topic, payload, true);
      }
    }
    told = std::move(next);
  }

  const MqttSettings& settings_;
  const MqttTopics& topics_;
  const CameraBoard& board_;
  Spool& spool_;
  MqttSession session_;
  const Clock::time_point started_ = Clock::now();
  bool is_taking_stock_ = true;
  Clock::time_point next_states_;
  BoardCameras cameras_;  ///< that were announced
  Retained announcements_;
  Retained states_;
  std::uint64_t last_sent_ = 0;
  std::deque<InFlight> in_flight_;
};

class MqttCarrier final : public Carrier {
 public:
  MqttCarrier(const MqttSettings& settings, const std::string& instance,
              std::shared_ptr<const CameraBoard> board)
      : settings_(settings), topics_(settings, instance), board_(std::move(board)) {}

  std::optional<std::string> body_for(const Message& message) override {
    const EventFilter& filter = settings_.filter;
    if (message.shot && settings_.sends_snapshots && filter.lets_through(message.camera)) {
      const std::scoped_lock lock(mutex_);
      snapshots_[message.camera] = message.shot;
    }
    return filter.lets_through(message.type, message.camera) ? std::optional(message.json)
                                                             : std::nullopt;
  }

  void carry(Spool& spool, Trouble& trouble, const std::stop_token& stop) override {
    for (BackOff back_off; !stop.stop_requested(); back_off.pause(spool, stop)) {
      try {
        Conversation conversation(settings_, topics_, *board_, spool, stop);
        trouble.set("");
        for (const Clock::time_point start = Clock::now(); !stop.stop_requested();) {
          send_snapshots(conversation.session());
          conversation.take_turn();
          back_off = Clock::now() - start > kSoundConnection ? BackOff() : back_off;
        }
        conversation.say_goodbye();
      } catch (const std::runtime_error& error) {
        if (!stop.stop_requested()) {
          trouble.set(
              fmt::format("{}: {}", host_and_port(settings_.host, settings_.port), error.what()));
        }
      }
    }
  }

 private:
  void send_snapshots(MqttSession& session) {
    if (session.is_congested()) {
      return;
    }
    std::unique_lock lock(mutex_);
    const auto snapshots = std::exchange(snapshots_, {});
    lock.unlock();
    for (const auto& [camera, shot] : snapshots) {
      session.publish(topics_.of_camera(camera, "snapshot"), shot->jpeg, false);
    }
  }

  const MqttSettings settings_;
  const MqttTopics topics_;
  const std::shared_ptr<const CameraBoard> board_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Shot>> snapshots_;  ///< each camera's latest
};

}  // namespace

std::unique_ptr<Carrier> make_mqtt_carrier(const MqttSettings& settings,
                                           const std::string& instance,
                                           std::shared_ptr<const CameraBoard> board) {
  return std::make_unique<MqttCarrier>(settings, instance, std::move(board));
}

}  // namespace facetrackd
