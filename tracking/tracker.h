#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "detection/detector.h"
#include "tracking/matcher.h"
#include "tracking/track.h"

namespace facetrackd {

enum class EndReason {
  kLost,
  kLeftFrame,
  kDuplicate,
  kResized,
  kCameraOffline,
  kEndOfStream,
  kShutdown,
};

/// The stable word that events carry, such as `left_frame`.
std::string_view reason_word(EndReason reason);

struct TrackedFace {
  int id = 0;  ///< from 1, in the order of starting
  Box box;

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
  std::vector<EndedTrack> ended;

  bool operator==(const TrackUpdate&) const = default;
};

struct TrackerInput {
  const Frame* frame = nullptr;
  double time = 0;                                   ///< seconds, increasing
  std::optional<std::vector<Detection>> detections;  ///< if this frame was scanned
};

/// The life of one camera's tracks. Each frame takes two steps, so that one batch between them can
/// hold the faces of many cameras: `plan`, Matcher::match, `apply`.
class Tracker {
 public:
  explicit Tracker(const TrackerSettings& settings);

  /// Follows only these faces of the first frame, and reports them in every frame whatever happens.
  Tracker(const TrackerSettings& settings, std::vector<TrackedFace> given);

  /// Appends this frame's searches.
  void plan(const TrackerInput& input, std::vector<Search>& searches);

  /// Takes the matches of exactly those searches.
  TrackUpdate apply(const TrackerInput& input, std::span<const Match> matches);

  std::vector<EndedTrack> end_all(EndReason reason);

 private:
  void absorb(std::span<const Detection> detections, std::span<const Match> looks, double time);
  std::optional<EndReason> reason_to_end(const Track& track, double time) const;
  EndedTrack ending(const Track& track, EndReason reason) const;
  Box reported_box(const Track& track) const;

  TrackerSettings settings_;
  bool follows_given_ = false;
  std::vector<TrackedFace> given_;  ///< until the first frame
  std::vector<Track> tracks_;       ///< oldest first
  std::vector<EndedTrack> ended_by_resize_;
  Size frame_size_;
  int last_id_ = 0;
};

}  // namespace facetrackd
