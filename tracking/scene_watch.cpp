#include "tracking/scene_watch.h"

#include "tracking/appearance.h"
#include "tracking/tune.h"

namespace facetrackd {
namespace {

TUNE(kOtherScene, 0.85);
TUNE(kCutSeconds, 0.4);
/// A normalised picture has a strength of about 2 million, unless it is nearly blank.
TUNE(kBlankStrength, 1000000);

}  // namespace

Search SceneWatch::look(const Frame& frame) {
  const Size size = frame.size();
  const Window whole = window_around({0, 0, size.width, size.height}, 0.9);
  return {.frame = &frame, .start = confine(whole, size)};
}

SceneWatch::Verdict SceneWatch::observe(const Appearance& seen, double time, bool sees_known_face) {
  if (!scene_ || sees_known_face || unlikeness(seen, *scene_) <= kOtherScene) {
    scene_ = seen;
    unlike_since_.reset();
    return Verdict::kSame;
  }
  if (strength_of(seen) < kBlankStrength) {
    unlike_since_.reset();
    return Verdict::kInDoubt;
  }
  unlike_since_ = unlike_since_.value_or(time);
  return time - *unlike_since_ < kCutSeconds ? Verdict::kInDoubt : Verdict::kCut;
}

}  // namespace facetrackd
