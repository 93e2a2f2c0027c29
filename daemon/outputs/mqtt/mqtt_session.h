#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/outputs/mqtt/mqtt.h"

struct mosquitto;

namespace facetrackd {

/// One connection to a broker, for one thread. Every call throws std::runtime_error, naming the
/// cause, once the connection has failed.
class MqttSession {
 public:
  struct Incoming {
    std::string topic;
    std::string payload;
    bool was_retained = false;
  };

  /// What the broker says to a message. In MQTT 3.1.1 it always says yes.
  struct Answer {
    bool refuses() const;
    /// It would refuse this message at any time, and may take others on the same topic.
    bool refuses_payload() const;
    /// It took the message, and knows that nobody subscribes to it.
    bool reached_nobody() const;
    std::string text() const;

    int message = 0;
    int reason = 0;
  };

  struct Client {
    std::string id;
    std::string will_topic;  ///< where the broker says `offline` for us; empty for nowhere
  };

  /// What arrived during `pump`.
  struct Received {
    std::vector<Answer> answers;
    std::vector<Incoming> messages;
  };

  /// Returns once the broker has accepted the login, in MQTT 5 or else in 3.1.1.
  MqttSession(const MqttSettings& settings, const Client& client, const std::stop_token& stop);
  MqttSession(const MqttSession&) = delete;
  MqttSession& operator=(const MqttSession&) = delete;

  bool has_reason_codes() const { return uses_version_5_; }

  /// At QoS 1. Returns the number by which it will be answered.
  int deliver(const std::string& topic, std::string_view payload, bool retains);
  /// At QoS 0. Returns false if it is larger than the broker allows.
  bool publish(const std::string& topic, std::string_view payload, bool retains);
  void subscribe(const std::string& pattern);
  /// Returns the number by which it will be answered.
  int unsubscribe(const std::string& pattern);

  /// Whether the broker has yet to take what was published.
  bool is_congested() const;

  /// Sends and receives, waiting at most that long.
  Received pump(std::chrono::milliseconds timeout);

  /// Without the will.
  void disconnect();

 private:
  void log_in(const MqttSettings& settings, const Client& client, const std::stop_token& stop);
  void prepare(const MqttSettings& settings, const Client& identity);
  void set_callbacks();
  void connect(const MqttSettings& settings, const char* own_address, const std::stop_token& stop);
  void check(int code);

  bool uses_version_5_ = true;
  bool was_cut_off_at_login_ = false;
  int disconnection_reason_ = 0;
  int last_unsent_ = 0;  ///< messages that the library refuses get numbers below 0
  std::optional<int> login_result_;
  std::string library_error_;
  Received received_;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
};

}  // namespace facetrackd
