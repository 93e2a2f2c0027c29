#include "daemon/pipeline/camera_tracking.h"

#include <algorithm>
#include <utility>

#include "daemon/video/source.h"

namespace facetrackd {

CameraTracking::CameraTracking(const CameraSettings& settings, const Gate& gate,
                               CameraListeners listeners, const std::optional<GivenFaces>& given)
    : is_file_(settings.source.kind == SourceKind::kFile),
      first_frame_(given ? given->frame : 1),
      tracker_(settings.tracker, gate, given ? given->faces : std::vector<TrackedFace>()),
      listeners_(std::move(listeners)) {}

bool CameraTracking::wants_pictures() const {
  return std::ranges::any_of(listeners_, &CameraListener::wants_pictures);
}

void CameraTracking::plan(const WaitingFrame& frame, std::vector<Search>& searches) {
  if (frame.stamp.number >= first_frame_) {
    tracker_.plan({frame.luma.get(), frame.stamp.stream_time, frame.detections}, searches);
  }
}

void CameraTracking::apply(const WaitingFrame& frame, std::span<const Match> matches) {
  const TrackUpdate update =
      frame.stamp.number >= first_frame_ ? tracker_.apply(matches) : TrackUpdate{};
  last_ = frame.stamp;
  const bool was_online = std::exchange(is_online_, true);
  for (const auto& listener : listeners_) {
    if (!was_online) {
      listener->on_online(last_);
    }
    listener->on_frame(last_, frame.picture, update);
  }
}

void CameraTracking::go_offline(std::string_view reason) {
  EndReason end = EndReason::kCameraOffline;
  if (reason == reason_word(SourceFault::kShutdown)) {
    end = EndReason::kShutdown;
  } else if (is_file_ && reason == reason_word(SourceFault::kEndOfStream)) {
    end = EndReason::kEndOfStream;
  }
  const std::vector<EndedTrack> ended = tracker_.end_all(end);
  is_online_ = false;
  last_.arrived = std::chrono::system_clock::now();
  for (const auto& listener : listeners_) {
    listener->on_offline(last_, reason, ended);
  }
}

}  // namespace facetrackd
