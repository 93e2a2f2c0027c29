#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "daemon/outputs/mosaic.h"
#include "daemon/pipeline/camera_listener.h"

namespace facetrackd {

/// Keeps one camera's latest picture and overlay for whoever wants to look, from any thread.
class LiveView final : public CameraListener {
 public:
  /// What the frame rate counts: frames tracked in a second of real time, or of the video's.
  enum class Clock { kWall, kMedia };

  LiveView(std::string title, Clock clock);

  bool wants_pictures() const override { return true; }
  void on_frame(const FrameStamp& stamp, const VideoFrame& picture,
                const TrackUpdate& update) override;
  void on_offline(const FrameStamp& last, std::string_view reason,
                  std::span<const EndedTrack> ended) override;

  /// The picture is converted only when the tile is painted.
  PreviewTile tile() const;

 private:
  double count_frame(double stream_time);

  Clock clock_;
  Trails trails_;
  std::deque<double> recent_times_;
  mutable std::mutex mutex_;
  OverlayScene scene_;
  VideoFrame picture_;
};

}  // namespace facetrackd
