#pragma once

#include "tracking/matching/appearance.h"

namespace facetrackd {

/// What to search for: mostly a face's recent look, anchored by its looks at detections.
class FaceTemplate {
 public:
  FaceTemplate(const Appearance& first, Features features)
      : features_(features), recent_(first), anchor_(first), target_(first) {}

  /// Moves the recent look `share` of the way to `seen`.
  void learn(const Appearance& seen, double share) {
    recent_.blend(seen, share);
    recent_.mix_with(anchor_, kAnchorShare, target_);
  }

  /// Likewise, for a look that is known to be a face. These keep the template from drifting.
  void learn_detected(const Appearance& seen, double share) {
    anchor_.blend(seen, kAnchorLearning);
    learn(seen, share);
  }

  const Appearance& target() const { return target_; }
  double unlikeness_of(const Appearance& seen) const {
    return unlikeness(seen, target_, features_);
  }

 private:
  static constexpr double kAnchorShare = 0.2;
  static constexpr double kAnchorLearning = 0.2;

  Features features_;
  AverageLook recent_;
  AverageLook anchor_;
  Appearance target_;
};

}  // namespace facetrackd
