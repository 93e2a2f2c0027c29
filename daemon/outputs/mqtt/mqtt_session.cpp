#include "daemon/outputs/mqtt/mqtt_session.h"

#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>

#include <stdexcept>
#include <utility>

#include "base/files/descriptor.h"
#include "base/threads/sleep.h"
#include "config/addresses.h"

namespace facetrackd {
namespace {

using namespace std::chrono_literals;

constexpr int kKeepAliveSeconds = 15;
constexpr auto kLoginTimeout = 10s;
constexpr std::string_view kWill = "offline";

const char* unless_empty(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

MqttSession& session_at(void* address) {
  return *static_cast<MqttSession*>(address);
}

/// The codes below 128 are MQTT 3.1.1's. A refused login reads the same in both versions.
std::string login_refusal(int code) {
  if (code == MQTT_RC_BAD_USERNAME_OR_PASSWORD || code == MQTT_RC_NOT_AUTHORIZED) {
    code = code == MQTT_RC_NOT_AUTHORIZED ? CONNACK_REFUSED_NOT_AUTHORIZED
                                          : CONNACK_REFUSED_BAD_USERNAME_PASSWORD;
  }
  return code < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(code)
                                    : mosquitto_reason_string(code);
}

}  // namespace

bool MqttSession::Answer::refuses() const {
  return reason >= MQTT_RC_UNSPECIFIED;
}

bool MqttSession::Answer::refuses_payload() const {
  return reason == MQTT_RC_PACKET_TOO_LARGE || reason == MQTT_RC_PAYLOAD_FORMAT_INVALID;
}

bool MqttSession::Answer::reached_nobody() const {
  return reason == MQTT_RC_NO_MATCHING_SUBSCRIBERS;
}

std::string MqttSession::Answer::text() const {
  return mosquitto_reason_string(reason);
}

MqttSession::MqttSession(const MqttSettings& settings, const Client& client,
                         const std::stop_token& stop)
    : client_(nullptr, mosquitto_destroy) {
  static const int started = mosquitto_lib_init();
  check(started);
  // Some old brokers hang up on MQTT 5 without a word. But so does a new one that is restarting,
  // so it gets a second chance.
  for (int attempt = 1;; ++attempt) {
    try {
      log_in(settings, client, stop);
      return;
    } catch (const std::runtime_error&) {
      const int result = login_result_.value_or(0);
      const bool is_refused_version = result == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION ||
                                      result == CONNACK_REFUSED_PROTOCOL_VERSION;
      if (!uses_version_5_ || !(is_refused_version || was_cut_off_at_login_)) {
        throw;
      }
      uses_version_5_ = !is_refused_version && attempt == 1;
    }
  }
}

void MqttSession::log_in(const MqttSettings& settings, const Client& client,
                         const std::stop_token& stop) {
  login_result_.reset();
  was_cut_off_at_login_ = false;
  prepare(settings, client);
  try {
    connect(settings, nullptr, stop);
  } catch (const std::runtime_error& first) {
    if (login_result_ || is_numeric_address(settings.host) || stop.stop_requested()) {
      throw;
    }
    // Only a name's first address was tried, and many brokers listen on IPv4 alone.
    try {
      prepare(settings, client);
      connect(settings, "0.0.0.0", stop);
    } catch (const std::runtime_error&) {
      if (login_result_ || !library_error_.empty()) {
        throw;
      }
      throw std::runtime_error(first.what());
    }
  }
}

void MqttSession::set_callbacks() {
  mosquitto* client = client_.get();
  mosquitto_connect_callback_set(
      client, [](mosquitto*, void* self, int result) { session_at(self).login_result_ = result; });
  mosquitto_disconnect_callback_set(client, [](mosquitto*, void* self, int reason) {
    session_at(self).disconnection_reason_ = reason;
  });
  mosquitto_publish_v5_callback_set(
      client, [](mosquitto*, void* self, int message, int reason, const mosquitto_property*) {
        session_at(self).received_.answers.push_back({message, reason});
      });
  mosquitto_unsubscribe_callback_set(client, [](mosquitto*, void* self, int message) {
    session_at(self).received_.answers.push_back({message});
  });
  mosquitto_message_callback_set(client, [](mosquitto*, void* self, const mosquitto_message* got) {
    const auto* payload = static_cast<const char*>(got->payload);
    session_at(self).received_.messages.push_back(
        {got->topic, std::string(payload, payload + got->payloadlen), got->retain});
  });
  mosquitto_log_callback_set(client, [](mosquitto*, void* self, int level, const char* text) {
    if (level == MOSQ_LOG_ERR && session_at(self).library_error_.empty()) {
      session_at(self).library_error_ = text;
    }
  });
}

void MqttSession::prepare(const MqttSettings& settings, const Client& identity) {
  library_error_.clear();
  disconnection_reason_ = 0;
  client_.reset(mosquitto_new(identity.id.c_str(), true, this));
  mosquitto* client = client_.get();
  check(client != nullptr ? MOSQ_ERR_SUCCESS : MOSQ_ERR_ERRNO);
  set_callbacks();
  check(mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION,
                             uses_version_5_ ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311));
  check(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
  if (const std::string& topic = identity.will_topic; !topic.empty()) {
    check(mosquitto_will_set(client, topic.c_str(), kWill.size(), kWill.data(), 1, true));
  }
  check(mosquitto_username_pw_set(client, unless_empty(settings.username),
                                  unless_empty(settings.password)));
  if (settings.uses_tls) {
    // Asking the terminal for a key's password would hang.
    const auto no_password = [](char*, int, int, void*) { return 0; };
    check(mosquitto_tls_set(client, unless_empty(settings.ca_file.native()),
                            settings.ca_file.empty() ? "/etc/ssl/certs" : nullptr,
                            unless_empty(settings.cert_file.native()),
                            unless_empty(settings.key_file.native()), no_password));
  }
}

void MqttSession::connect(const MqttSettings& settings, const char* own_address,
                          const std::stop_token& stop) {
  check(mosquitto_connect_bind_async(client_.get(), settings.host.c_str(), settings.port,
                                     kKeepAliveSeconds, own_address));
  const auto deadline = std::chrono::steady_clock::now() + kLoginTimeout;
  for (; !login_result_; sleep_unless_stopped(5ms, stop)) {
    if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the broker does not answer");
    }
    pump(50ms);
  }
}

int MqttSession::deliver(const std::string& topic, std::string_view payload, bool retains) {
  int number = 0;
  const int code = mosquitto_publish(client_.get(), &number, topic.c_str(),
                                     static_cast<int>(payload.size()), payload.data(), 1, retains);
  if (code == MOSQ_ERR_OVERSIZE_PACKET) {
    received_.answers.push_back({--last_unsent_, MQTT_RC_PACKET_TOO_LARGE});
    return last_unsent_;
  }
  check(code);
  return number;
}

bool MqttSession::publish(const std::string& topic, std::string_view payload, bool retains) {
  const int code = mosquitto_publish(client_.get(), nullptr, topic.c_str(),
                                     static_cast<int>(payload.size()), payload.data(), 0, retains);
  check(code == MOSQ_ERR_OVERSIZE_PACKET ? MOSQ_ERR_SUCCESS : code);
  return code == MOSQ_ERR_SUCCESS;
}

void MqttSession::subscribe(const std::string& pattern) {
  check(mosquitto_subscribe(client_.get(), nullptr, pattern.c_str(), 0));
}

int MqttSession::unsubscribe(const std::string& pattern) {
  int number = 0;
  check(mosquitto_unsubscribe(client_.get(), &number, pattern.c_str()));
  return number;
}

bool MqttSession::is_congested() const {
  return mosquitto_want_write(client_.get());
}

/// The library's own loop uses select(), which fails for a daemon with a thousand descriptors.
MqttSession::Received MqttSession::pump(std::chrono::milliseconds timeout) {
  pollfd socket{mosquitto_socket(client_.get()), POLLIN, 0};
  socket.events |= is_congested() ? POLLOUT : 0;
  poll(&socket, 1, static_cast<int>(timeout.count()));
  check(mosquitto_loop_read(client_.get(), 1));
  if ((socket.revents & POLLOUT) != 0) {
    check(mosquitto_loop_write(client_.get(), 1));
  }
  check(mosquitto_loop_misc(client_.get()));
  check((socket.revents & (POLLHUP | POLLERR)) != 0 ? MOSQ_ERR_CONN_LOST : MOSQ_ERR_SUCCESS);
  return std::exchange(received_, {});
}

void MqttSession::disconnect() {
  check(mosquitto_disconnect(client_.get()));
}

void MqttSession::check(int code) {
  const std::error_code system_error = last_error();
  if (login_result_.value_or(0) != 0) {
    throw std::runtime_error(login_refusal(login_result_.value_or(0)));
  }
  if (disconnection_reason_ >= MQTT_RC_UNSPECIFIED) {
    throw std::runtime_error(std::string("the broker hung up: ") +
                             mosquitto_reason_string(disconnection_reason_));
  }
  if (code == MOSQ_ERR_SUCCESS) {
    return;
  }
  if (!library_error_.empty()) {
    throw std::runtime_error(library_error_);
  }
  const bool is_cut_off = code == MOSQ_ERR_CONN_LOST || code == MOSQ_ERR_PROTOCOL ||
                          code == MOSQ_ERR_MALFORMED_PACKET ||
                          (code == MOSQ_ERR_ERRNO && system_error == std::errc::connection_reset);
  if (is_cut_off && !login_result_) {
    was_cut_off_at_login_ = true;
    throw std::runtime_error(
        "the connection ended before the login; check the port, tls, and that the broker retains "
        "messages");
  }
  if (code == MOSQ_ERR_KEEPALIVE || code == MOSQ_ERR_EAI) {
    throw std::runtime_error(code == MOSQ_ERR_EAI ? "the broker's name cannot be looked up"
                                                  : "the broker has fallen silent");
  }
  throw std::runtime_error(code == MOSQ_ERR_ERRNO ? system_error.message()
                                                  : mosquitto_strerror(code));
}

}  // namespace facetrackd
