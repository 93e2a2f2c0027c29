#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "config/settings.h"
#include "detection/geometry.h"

namespace facetrackd {

struct TrackFields {
  int id = 0;  ///< counts per camera, and is never used twice in a run
  Box box;
  bool is_static = false;
  std::optional<double> duration;  ///< seconds; only when the track ends
};

/// One thing that happened. docs/events.md gives the meaning of each field.
struct Event {
  EventType type = EventType::kTrackStarted;
  std::chrono::system_clock::time_point time;  ///< when the frame arrived
  std::string camera;
  std::int64_t frame = 0;  ///< from 1; 0 if the camera has never given one
  double stream_time = 0;
  Size frame_size;  ///< 0x0 if the camera has never given a frame
  std::optional<TrackFields> track;
  std::string reason;  ///< left out of the JSON if empty
};

}  // namespace facetrackd
