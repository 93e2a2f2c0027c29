#include "daemon/outputs/mqtt/broker_connection.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <utility>

namespace facetrackd {
namespace {

using namespace std::chrono_literals;

constexpr auto kPumpInterval = 25ms;
constexpr auto kStateInterval = 250ms;
constexpr auto kLastAnswersTimeout = 150ms;
constexpr auto kRetryInterval = 5s;
/// How long we stay subscribed to learn what the broker has retained from earlier runs.
constexpr auto kRetainedScanTime = 5s;

}  // namespace

BrokerConnection::BrokerConnection(const MqttSettings& settings, const MqttTopics& topics,
                                   const RunningCameras& running, const ClusterView* cluster,
                                   const CameraEditor& edit_camera, MqttEvents& events,
                                   MqttScope scope, const std::stop_token& stop)
    : settings_(settings),
      topics_(topics),
      running_(running),
      edit_camera_(edit_camera),
      events_(events),
      scope_(scope),
      session_(settings, {topics.client_id(), topics.available()}, stop) {
  if (cluster != nullptr) {
    pod_.emplace(topics, *cluster, session_, scope == MqttScope::kAll);
  }
}

void BrokerConnection::publish_online() {
  if (scope_ == MqttScope::kEvents) {
    return;
  }
  if (!pod_) {
    is_scanning_retained_ = true;
    for (const std::string& pattern : topics_.patterns()) {
      session_.subscribe(pattern);
    }
  }
  if (announces()) {
    session_.subscribe(topics_.home_assistant_status());
  }
  if (settings_.has_switches) {
    session_.subscribe(topics_.switch_command("+"));
  }
  publish_states();
  online_message_ = publish_availability();
}

int BrokerConnection::publish_availability() {
  published_availability_ = availability();
  return retain(topics_.available(), published_availability_);
}

void BrokerConnection::publish_snapshot(const std::string& camera, std::string_view jpeg) {
  if (scope_ != MqttScope::kEvents) {
    is_snapshot_too_large_ = !session_.publish(topics_.of_camera(camera, "snapshot"), jpeg, false);
  }
}

void BrokerConnection::exchange_messages() {
  const Clock::time_point now = Clock::now();
  if (now >= next_states_ && !session_.is_congested()) {
    next_states_ = now + kStateInterval;
    publish_states();
    if (scope_ != MqttScope::kEvents && published_availability_ != availability()) {
      publish_availability();
    }
  }
  if (now >= next_retry_ && unanswered_.empty()) {
    next_retry_ = now + kRetryInterval;
    retry_refused();
  }
  if (is_scanning_retained_ && now - started_ > kRetainedScanTime) {
    is_scanning_retained_ = false;
    for (const std::string& pattern : topics_.patterns()) {
      session_.unsubscribe(pattern);
    }
  }
  events_.send(session_);
  receive();
}

std::string BrokerConnection::trouble() const {
  if (std::string of_events = events_.trouble(); !of_events.empty()) {
    return of_events;
  }
  if (!refused_.empty()) {
    const auto& [topic, reason] = *refused_.begin();
    return fmt::format("the broker refuses {} ({}){}; check its ACL and limits", topic, reason,
                       topics_.is_our_announcement(topic) ? ", so discovery is left out" : "");
  }
  return is_snapshot_too_large_ ? "a snapshot is larger than the broker allows" : "";
}

void BrokerConnection::publish_offline() {
  if (scope_ == MqttScope::kEvents) {
    return;
  }
  // A pod that stops has handed its cameras over.
  if (!pod_) {
    publish_states();
  }
  retain(topics_.available(), "offline");
}

void BrokerConnection::disconnect() {
  for (const auto deadline = Clock::now() + kLastAnswersTimeout; Clock::now() < deadline;
       receive()) {
    if (unanswered_.empty() && !events_.awaits_answers()) {
      session_.disconnect();
      return;
    }
  }
}

int BrokerConnection::retain(const std::string& topic, std::string_view payload) {
  const int message = session_.deliver(topic, payload, true);
  unanswered_[message] = topic;
  return message;
}

void BrokerConnection::retry_refused() {
  Retained current = announcements_;
  current.insert(states_.begin(), states_.end());
  current[topics_.available()] = availability();
  // Changes of state get no answer, and may have been refused along with the events.
  if (std::exchange(recoveries_seen_, events_.recoveries()) != events_.recoveries()) {
    for (const auto& [topic, payload] : states_) {
      if (may_write(topics_.camera_of(topic))) {
        session_.publish(topic, payload, true);
      }
    }
  }
  std::erase_if(refused_, [&](const auto& refused) {
    const std::string_view camera = topics_.camera_of(refused.first);
    return pod_ && !camera.empty() && !pod_->follows(camera);
  });
  for (const auto& [topic, reason] : refused_) {
    if (topic == topics_.available() || may_write(topics_.camera_of(topic))) {
      retain(topic, current[topic]);
    }
  }
}

void BrokerConnection::receive() {
  const MqttSession::Received received = session_.pump(kPumpInterval);
  for (const MqttSession::Answer& answer : received.answers) {
    handle_answer(answer);
  }
  for (const MqttSession::Incoming& message : received.messages) {
    handle_message(message);
  }
}

void BrokerConnection::handle_answer(const MqttSession::Answer& answer) {
  events_.handle(answer);
  if (pod_ && pod_->handle(answer)) {
    next_states_ = {};
  }
  if (const auto sent = unanswered_.extract(answer.message); sent && answer.refuses()) {
    refused_[sent.mapped()] = answer.text();
  } else if (sent) {
    refused_.erase(sent.mapped());
  }
  if (online_message_ == answer.message) {
    online_message_.reset();
    if (!answer.refuses() && !answer.reached_nobody()) {
      events_.note_subscriber();
    }
  }
}

void BrokerConnection::handle_message(const MqttSession::Incoming& message) {
  const auto& [topic, payload, was_retained] = message;
  if (topic == topics_.home_assistant_status()) {
    const bool has_just_subscribed = payload == "online" && !was_retained;
    events_.note_home_assistant(has_just_subscribed);
    if (has_just_subscribed) {
      for (const auto& [announced, announcement] : announcements_) {
        if (may_write(topics_.camera_of(announced))) {
          retain(announced, announcement);
        }
      }
    }
  } else if (const std::string camera = topics_.camera_switched_by(topic); !camera.empty()) {
    // A retained command would undo, at every connection, what was switched since.
    if (!was_retained && !payload.empty() && settings_.filter.lets_through(camera)) {
      switch_camera(camera, payload);
    }
  } else if (pod_) {
    note_in_cluster(*pod_, topic, payload);
  } else if (was_retained && scope_ == MqttScope::kAll && topics_.is_our_announcement(topic)) {
    const auto current = announcements_.find(topic);
    if (current == announcements_.end()) {
      retain(topic, "");
    } else if (current->second != payload) {
      announce(topic, payload, current->second);
    }
  } else if (was_retained && topics_.is_our_state(topic) && !states_.contains(topic)) {
    retain(topic, "");
  }
}

void BrokerConnection::note_in_cluster(PodCameras& pod, const std::string& topic,
                                       const std::string& payload) {
  const std::string camera(topics_.camera_of(topic));
  if (is_name(camera) && topic == topics_.owner(camera)) {
    pod.note_owner(camera, payload);
  }
  Retained& at_broker = topics_.is_our_announcement(topic) ? announcements_ : states_;
  if (payload.empty()) {
    at_broker.erase(topic);
  } else if (pod.follows(camera)) {
    at_broker[topic] = payload;
  }
}

void BrokerConnection::switch_camera(const std::string& camera, const std::string& payload) {
  const auto tell = [camera](const EditResult& result) {
    if (!result.problem.empty()) {
      spdlog::warn("mqtt: camera {} is not switched: {}", camera, result.problem);
    }
  };
  if (const std::string word = lower_case(trimmed(payload)); word == "on" || word == "off") {
    edit_camera_({word == "on" ? CameraEdit::Kind::kEnable : CameraEdit::Kind::kDisable, camera},
                 tell);
  } else {
    tell({EditResult::Outcome::kInvalid, "the command is ON or OFF"});
  }
}

void BrokerConnection::announce(const std::string& topic, const std::string& earlier,
                                const std::string& next) {
  if (const std::optional<std::string> removals = with_removals(earlier, next)) {
    retain(topic, *removals);
  }
  retain(topic, next);
}

void BrokerConnection::publish_states() {
  if (scope_ == MqttScope::kEvents) {
    return;
  }
  CameraList cameras = running_.all();
  if (pod_) {
    pod_->update(cameras);
  }
  std::erase_if(cameras, [&](const auto& camera) {
    return !settings_.filter.lets_through(camera->settings.name);
  });
  if (announces() && cameras != cameras_) {
    cameras_ = cameras;
    wanted_announcements_ = topics_.announcements(cameras);
  }
  replace(announcements_, wanted_announcements_, true);
  replace(states_, topics_.states(cameras), false);
}

void BrokerConnection::replace(Retained& published, const Retained& next, bool are_announcements) {
  for (auto one = published.begin(); one != published.end();) {
    const std::string_view camera = topics_.camera_of(one->first);
    const bool is_gone = !next.contains(one->first) && may_write(camera);
    if (is_gone) {
      retain(one->first, "");
    }
    one = is_gone || (pod_ && !pod_->follows(camera)) ? published.erase(one) : std::next(one);
  }
  for (const auto& [topic, payload] : next) {
    if (!may_write(topics_.camera_of(topic)) || published[topic] == payload) {
      continue;
    }
    const std::string earlier = std::exchange(published[topic], payload);
    if (are_announcements) {
      announce(topic, earlier, payload);
    } else {
      session_.publish(topic, payload, true);
    }
  }
}

}  // namespace facetrackd
