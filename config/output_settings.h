#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace facetrackd {

enum class EventType {
  kTrackStarted,
  kTrackUpdated,
  kTrackStatic,
  kTrackEnded,
  kCameraOnline,
  kCameraOffline,
  kZoneEntered,
  kZoneLeft,
  kLineCrossed,
  kBestShot,
};

/// An empty list lets everything through.
struct EventFilter {
  std::vector<EventType> event_types;
  std::vector<std::string> cameras;

  bool lets_through(const std::string& camera) const {
    return cameras.empty() || std::ranges::count(cameras, camera) > 0;
  }

  bool lets_through(EventType type, const std::string& camera) const {
    return (event_types.empty() || std::ranges::count(event_types, type) > 0) &&
           lets_through(camera);
  }

  bool operator==(const EventFilter&) const = default;
};

/// When a file is set aside for a new one. 0 is no limit.
struct Rotation {
  std::int64_t bytes = 0;
  double seconds = 0;
  int files_kept = 0;
};

struct EventFileSettings {
  std::filesystem::path file = "-";  ///< "-" is standard output
  EventFilter filter;
  Rotation rotation;
};

/// Only shots take 0 seconds, for no limit.
struct Retention {
  double seconds = 0;
  std::int64_t bytes = 0;

  bool operator==(const Retention&) const = default;
};

struct ShotSettings {
  std::filesystem::path folder;
  double margin = 0.3;  ///< on each side, in sizes of the face
  Retention retention{604'800, 10'000'000'000};

  bool operator==(const ShotSettings&) const = default;
};

struct ListenAddress {
  std::string host = "127.0.0.1";  ///< numeric
  int port = 8420;

  bool operator==(const ListenAddress&) const = default;
};

struct HttpSettings {
  ListenAddress address;
  std::string token;
  std::vector<std::string> allowed_hosts;  ///< in lower case

  bool operator==(const HttpSettings&) const = default;
};

struct MqttSettings {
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
  EventFilter filter;

  bool operator==(const MqttSettings&) const = default;
};

struct WebhookSettings {
  std::string name;
  std::string url;  ///< may hold secrets
  std::string secret;
  std::string token;
  std::filesystem::path ca_file;
  double timeout = 10;
  bool attaches_jpeg = false;
  EventFilter filter;

  bool operator==(const WebhookSettings&) const = default;
};

struct SpoolSettings {
  std::filesystem::path folder;
  Retention retention{86'400, 100'000'000};  ///< for each output
};

}  // namespace facetrackd
