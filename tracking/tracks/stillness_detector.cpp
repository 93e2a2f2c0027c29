#include "tracking/tracks/stillness_detector.h"

#include <algorithm>

#include "tracking/matching/appearance.h"

namespace facetrackd {
namespace {

/// A codec's key frames change a still picture by up to this much.
constexpr double kLeastChange = 0.2;
/// This is a change however noisy the camera.
constexpr double kSureChange = 0.3;
constexpr double kChangeOverNoise = 2;
constexpr double kNoiseMemory = 0.5;

}  // namespace

Search StillnessDetector::look(const Frame& frame) const {
  return {.frame = &frame, .start = confine(spot_, frame.size())};
}

bool StillnessDetector::observe(const Appearance& look, double time) {
  // In the dark, edges are mostly the codec's own, and every key frame draws them anew.
  const Shading seen = std::span(look).first<kWindowCells>();
  double change = 0;
  if (first_) {
    noise_ +=
        (shading_unlikeness(seen, last_) - noise_) * share_after(time - last_time_, kNoiseMemory);
    change = shading_unlikeness(seen, *first_);
  }
  std::ranges::copy(seen, last_.begin());
  last_time_ = time;
  if (!first_) {
    first_ = last_;
  }
  if (change > std::clamp(kChangeOverNoise * noise_, kLeastChange, kSureChange)) {
    return false;
  }
  unchanged_at_ = time;
  return true;
}

void StillnessDetector::move_to(const Window& spot, double time) {
  spot_ = spot;
  since_ = unchanged_at_ = time;
  first_.reset();
}

}  // namespace facetrackd
