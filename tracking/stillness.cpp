#include "tracking/stillness.h"

#include <algorithm>
#include <cstdio>

#include "tracking/appearance.h"
#include "tracking/tune.h"

namespace facetrackd {
namespace {

/// A codec's key frames change a still picture by up to this much.
TUNE(kLeastChange, 0.2);
/// This is a change however noisy the camera.
TUNE(kSureChange, 0.4);
TUNE(kChangeOverNoise, 1.4);
TUNE(kNoiseMemory, 0.5);
TUNE(kDebugStill, 0);

}  // namespace

Search Stillness::look(const Frame& frame) const {
  return {.frame = &frame, .start = confine(spot_, frame.size())};
}

bool Stillness::observe(const Appearance& seen, double time) {
  if (first_) {
    noise_ += (unlikeness(seen, last_) - noise_) * share_after(time - last_time_, kNoiseMemory);
  } else {
    first_ = seen;
  }
  last_ = seen;
  last_time_ = time;
  if (kDebugStill) fprintf(stderr, "still %d %.2f %.2f %.3f %.3f\n", spot_.x/kPixel, time, time-since_, unlikeness(seen, *first_), noise_);
  if (unlikeness(seen, *first_) > std::clamp(kChangeOverNoise * noise_, kLeastChange, kSureChange)) {
    return false;
  }
  unchanged_at_ = time;
  return true;
}

void Stillness::move_to(const Window& spot, double time) {
  spot_ = spot;
  since_ = unchanged_at_ = time;
  first_.reset();
}

}  // namespace facetrackd
