#include "tracking/track.h"

#include <algorithm>
#include <cmath>

namespace facetrackd {
namespace {

/// A best match more unlike the template than this is not the face.
constexpr double kLostUnlikeness = 0.8;
/// A detection's box jitters, so it corrects only this share of the track's drift.
constexpr double kCorrection = 0.3;
/// Motion is not carried on across a longer gap between frames.
constexpr double kLongestPrediction = 0.2;

int towards(int from, int to, double share) {
  return from + static_cast<int>(std::lround((to - from) * share));
}

}  // namespace

Track::Track(const Match& first, double time)
    : window_(first.window),
      template_(first.appearance),
      started_at_(time),
      followed_at_(time),
      seen_at_(time),
      detected_at_(time) {}

Search Track::search(const Frame& frame, double time, Illumination illumination) const {
  // Half the last step: heads change direction too often to trust all of it.
  const double ahead = std::min(time - followed_at_, kLongestPrediction) / 2;
  const auto travel = [&](double velocity, int cell) {
    const double reach = kMaxSearchRadius * cell;
    return static_cast<int>(std::clamp(velocity * ahead, -reach, reach));
  };
  Window start = window_;
  start.x += travel(velocity_x_, window_.cell_width);
  start.y += travel(velocity_y_, window_.cell_height);
  return {&frame, confine(start, frame.size()), kMaxSearchRadius, illumination, template_.target()};
}

void Track::follow(const Match& match, double time) {
  const double elapsed = std::max(time - followed_at_, 1e-3);
  followed_at_ = time;
  if (unlikeness(match.appearance, template_.target()) > kLostUnlikeness) {
    velocity_x_ = velocity_y_ = 0;
    return;
  }
  velocity_x_ = (match.window.x - window_.x) / elapsed;
  velocity_y_ = (match.window.y - window_.y) / elapsed;
  window_ = match.window;
  seen_at_ = time;
  template_.learn(match.appearance, elapsed);
}

void Track::detected(const Match& look, double time) {
  const double share = is_lost() ? 1 : kCorrection;
  window_ = {towards(window_.x, look.window.x, share), towards(window_.y, look.window.y, share),
             towards(window_.cell_width, look.window.cell_width, share),
             towards(window_.cell_height, look.window.cell_height, share)};
  template_.learn(look.appearance, is_lost() ? 0.4 : 0.1);
  ++detections_;
  missed_scans_ = 0;
  seen_at_ = detected_at_ = time;
}

void Track::start(int id, double time) {
  id_ = id;
  started_at_ = time;
}

}  // namespace facetrackd
