// The output `mqtt`.
#pragma once

#include "daemon/outputs/output_keys.h"
#include "daemon/outputs/spooled_output.h"

namespace facetrackd {

struct MqttSettings {
  std::string instance;  ///< in a cluster its name, which is the same for all its pods
  std::string pod;       ///< empty on a single host
  std::string host = "127.0.0.1";
  int port = 0;
  std::string prefix;
  std::string username;
  std::string password;
  bool uses_tls = false;
  std::filesystem::path ca_file;  ///< empty for the system's authorities
  std::filesystem::path cert_file;
  std::filesystem::path key_file;
  bool announces = true;  ///< to Home Assistant
  std::string discovery_prefix = "homeassistant";
  bool sends_snapshots = false;
  bool has_switches = false;  ///< no key of its own: it follows `outputs.http.edit`
  EventFilter filter;

  bool operator==(const MqttSettings&) const = default;
};

/// Beside sending the events, it keeps the cameras' states retained at the broker.
std::unique_ptr<Sender> make_mqtt_sender(const MqttSettings& settings,
                                         const OutputContext& context);

/// Logs in beside any running daemon, and tries the ACL without an event.
Finding try_broker(const MqttSettings& settings);

void read_mqtt(const Field& field, OutputsDraft& draft);

}  // namespace facetrackd
