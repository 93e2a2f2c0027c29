// What a tracker tells of its tracks.
#pragma once

#include <string_view>
#include <vector>

#include "detection/geometry.h"

namespace facetrackd {

enum class EndReason {
  kLost,
  kLeftFrame,
  kSceneCut,
  kResized,
  kCameraOffline,
  kEndOfStream,
  kReconfigured,
  kShutdown,
};

/// The stable word that events carry.
constexpr std::string_view reason_word(EndReason reason) {
  switch (reason) {
    case EndReason::kLost:
      return "lost";
    case EndReason::kLeftFrame:
      return "left_frame";
    case EndReason::kSceneCut:
      return "scene_cut";
    case EndReason::kResized:
      return "resized";
    case EndReason::kCameraOffline:
      return "camera_offline";
    case EndReason::kEndOfStream:
      return "end_of_stream";
    case EndReason::kReconfigured:
      return "reconfigured";
    case EndReason::kShutdown:
      break;
  }
  return "shutdown";
}

struct TrackedFace {
  int id = 0;  ///< from 1, in the order of starting
  Box box;
  bool is_static = false;
  bool is_sure = true;  ///< it matches its template well

  bool operator==(const TrackedFace&) const = default;
};

struct EndedTrack {
  TrackedFace face;  ///< where it was last seen
  EndReason reason = EndReason::kLost;
  double duration = 0;  ///< from its start until it was last seen

  bool operator==(const EndedTrack&) const = default;
};

/// What one frame changed. Each list is in the order of ids.
struct TrackUpdate {
  std::vector<TrackedFace> started;
  std::vector<TrackedFace> visible;  ///< the started ones included
  std::vector<TrackedFace> static_changed;
  std::vector<EndedTrack> ended;
  bool is_overcrowded = false;  ///< faces past Tracker::kMaxFaces were ignored

  bool operator==(const TrackUpdate&) const = default;
};

}  // namespace facetrackd
