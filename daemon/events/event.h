#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/named.h"
#include "daemon/pictures/shots/shot.h"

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

inline constexpr auto kEventTypeNames = std::to_array<Named<EventType>>({
    {"track_started", EventType::kTrackStarted},
    {"track_updated", EventType::kTrackUpdated},
    {"track_static", EventType::kTrackStatic},
    {"track_ended", EventType::kTrackEnded},
    {"camera_online", EventType::kCameraOnline},
    {"camera_offline", EventType::kCameraOffline},
    {"zone_entered", EventType::kZoneEntered},
    {"zone_left", EventType::kZoneLeft},
    {"line_crossed", EventType::kLineCrossed},
    {"best_shot", EventType::kBestShot},
});

/// A live camera cannot wait for a slow output; a file can, and so loses nothing.
enum class WhenFull { kDrop, kWait };

enum class Direction { kIn, kOut };

struct TrackFields {
  int id = 0;  ///< counts per camera, and is never used twice in a run
  Box box;
  bool is_static = false;
  std::optional<double> duration;  ///< seconds; only when the track ends
  std::string uid;                 ///< set by the EventBus
};

/// One thing that happened. docs/events.md gives the meaning of each field.
struct Event {
  EventType type = EventType::kTrackStarted;
  std::chrono::system_clock::time_point time;  ///< when the frame arrived
  std::string camera;
  std::int64_t epoch = 0;  ///< 0 on a single host
  std::int64_t frame = 0;  ///< from 1; 0 if the camera has never given one
  double stream_time = 0;
  Size frame_size;  ///< 0x0 if the camera has never given a frame
  std::optional<TrackFields> track;
  std::string reason;  ///< empty if the type has none, as are the next two
  std::string zone;
  std::string line;
  std::optional<Direction> direction;
  std::optional<double> dwell;
  std::shared_ptr<const Shot> shot;
  bool is_final_shot = false;
  WhenFull when_full = WhenFull::kDrop;
  std::string file;  ///< empty unless it is from a recording

  // Set by the EventBus, but a recording's events bring their ids and their tracks' uids:
  std::string id;
  std::string instance;
  std::chrono::steady_clock::time_point published;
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

/// The form that docs/events.schema.json describes: one line, without its break.
std::string event_json(const Event& event);

}  // namespace facetrackd
