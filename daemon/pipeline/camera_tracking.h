#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "config/settings.h"
#include "daemon/pipeline/inbox.h"
#include "tracking/tracker.h"

namespace facetrackd {

/// Faces to follow from a frame on, in place of those that the detector would find.
struct GivenFaces {
  std::int64_t frame = 1;
  std::vector<TrackedFace> faces;
};

using CameraListeners = std::vector<std::shared_ptr<CameraListener>>;

/// One camera's tracker, and the listeners that it tells. For one thread at a time.
class CameraTracking {
 public:
  CameraTracking(const CameraSettings& settings, const Gate& gate, CameraListeners listeners,
                 const std::optional<GivenFaces>& given);

  bool wants_pictures() const;

  /// As Tracker's two steps.
  void plan(const WaitingFrame& frame, std::vector<Search>& searches);
  void apply(const WaitingFrame& frame, std::span<const Match> matches);

  void go_offline(std::string_view reason);

 private:
  bool is_file_;
  std::int64_t first_frame_;
  Tracker tracker_;
  CameraListeners listeners_;
  FrameStamp last_;
  bool is_online_ = false;
};

}  // namespace facetrackd
