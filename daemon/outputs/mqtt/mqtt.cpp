#include "daemon/outputs/mqtt/mqtt.h"

#include <fmt/format.h>

#include <cctype>

namespace facetrackd {
namespace {

constexpr int kMqttPort = 1883;
constexpr int kMqttTlsPort = 8883;
constexpr std::size_t kLongestPrefix = 253;

bool is_barred_from_topics(unsigned char letter) {
  return std::iscntrl(letter) != 0 || letter == '+' || letter == '#';
}

std::string as_topic_level(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return is_barred_from_topics(letter) || letter == '/'; }, '_');
  return text;
}

std::string parse_topic_prefix(std::string_view text) {
  const std::string_view prefix = text.substr(0, text.find_last_not_of('/') + 1);
  if (prefix.empty() || prefix.size() > kLongestPrefix || prefix.starts_with('$') ||
      std::ranges::any_of(prefix, is_barred_from_topics)) {
    throw ConfigError(fmt::format(
        "expected a topic of up to {} bytes, without +, #, control characters or a leading $",
        kLongestPrefix));
  }
  return std::string(prefix);
}

constexpr Key<Filtered<MqttSettings>> kMqttKeys[] = {
    {"host", [](auto& f, auto& to) { to.host = parse_host(f.text()); }},
    {"port", [](auto& f, auto& to) { to.port = f.whole(1, kMaxPort); }},
    {"prefix", [](auto& f, auto& to) { to.prefix = parse_topic_prefix(f.text()); }},
    {"username", [](auto& f, auto& to) { to.username = f.text(); }},
    {"password", [](auto& f, auto& to) { to.password = f.text(); }},
    {"password_file", [](auto& f, auto& to) { to.password = f.secret_in_file(); }},
    {"tls", [](auto& f, auto& to) { to.uses_tls = f.flag(); }},
    {"ca_file", [](auto& f, auto& to) { to.ca_file = input_file(f); }},
    {"cert_file", [](auto& f, auto& to) { to.cert_file = input_file(f); }},
    {"key_file", [](auto& f, auto& to) { to.key_file = input_file(f); }},
    {"discovery", [](auto& f, auto& to) { to.announces = f.flag(); }},
    {"discovery_prefix",
     [](auto& f, auto& to) { to.discovery_prefix = parse_topic_prefix(f.text()); }},
    {"snapshot", [](auto& f, auto& to) { to.sends_snapshots = f.flag(); }},
    {"event_types", read_event_types},
    {"cameras", read_camera_names},
};

void check_mqtt_login(const Field& field, const MqttSettings& mqtt) {
  field.check_password();
  for (const std::string_view key : {"ca_file", "cert_file", "key_file"}) {
    if (const auto file = field.find(key); file && !mqtt.uses_tls) {
      file->report("applies only with tls: true");
    }
  }
  if (field.find("cert_file").has_value() != field.find("key_file").has_value()) {
    field.report("cert_file and key_file go together");
  }
}

}  // namespace

void read_mqtt(const Field& field, OutputsDraft& draft) {
  Filtered<MqttSettings> mqtt(draft);
  const std::optional<ClusterSettings>& cluster = draft.daemon.cluster;
  mqtt.instance = cluster ? cluster->name : draft.daemon.instance;
  mqtt.pod = cluster ? cluster->pod : "";
  mqtt.prefix = "facetrackd/" + as_topic_level(mqtt.instance);
  field.read(kMqttKeys, mqtt);
  if (mqtt.port == 0) {
    mqtt.port = mqtt.uses_tls ? kMqttTlsPort : kMqttPort;
  }
  check_mqtt_login(field, mqtt);
  if (mqtt.sends_snapshots) {
    report_if_without_shots(field, "snapshot", draft);
  }
  const MqttSettings settings(mqtt);
  OutputPlan plan =
      plan_spooled_output("mqtt", draft.spool, std::bind_front(make_mqtt_sender, settings));
  plan.try_receiver = std::bind_front(try_broker, settings);
  draft.plans.push_back(std::move(plan));
}

}  // namespace facetrackd
