#include "daemon/pipeline/live_view.h"

#include <utility>
#include <vector>

namespace facetrackd {

LiveView::LiveView(std::string title, Clock clock)
    : clock_(clock), scene_{.title = std::move(title), .online = false} {}

void LiveView::on_frame(const FrameStamp& stamp, const VideoFrame& picture,
                        const TrackUpdate& update) {
  std::vector<OverlayTrack> tracks;
  tracks.reserve(update.visible.size());
  for (const TrackedFace& face : update.visible) {
    tracks.push_back({face.id, face.box});
  }
  const std::scoped_lock lock(mutex_);
  scene_.online = true;
  scene_.frame_rate = count_frame(stamp.stream_time);
  scene_.frame_size = stamp.size;
  scene_.tracks = trails_.update(stamp.stream_time, tracks);
  picture_ = picture;
}

void LiveView::on_offline(const FrameStamp& /*last*/, std::string_view /*reason*/,
                          std::span<const EndedTrack> /*ended*/) {
  const std::scoped_lock lock(mutex_);
  scene_.online = false;
  scene_.frame_rate = 0;
  scene_.tracks.clear();
  recent_times_.clear();
}

PreviewTile LiveView::tile() const {
  const std::scoped_lock lock(mutex_);
  PreviewTile tile{scene_};
  if (picture_.size().area() > 0) {
    tile.paint = [picture = picture_](ColourSpan to) { picture.write_colour(to); };
  }
  return tile;
}

/// Returns the rate over the last few seconds.
double LiveView::count_frame(double stream_time) {
  constexpr double kAveragedSeconds = 3;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now().time_since_epoch();
  const double now = clock_ == Clock::kWall ? wall.count() : stream_time;
  recent_times_.push_back(now);
  while (recent_times_.size() > 2 && now - recent_times_.front() > kAveragedSeconds) {
    recent_times_.pop_front();
  }
  const double span = now - recent_times_.front();
  return span > 0 ? static_cast<double>(recent_times_.size() - 1) / span : 0;
}

}  // namespace facetrackd
