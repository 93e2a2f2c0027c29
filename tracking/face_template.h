#pragma once

#include <vector>

#include "tracking/appearance.h"

namespace facetrackd {

/// What one face looks like: lately, and whenever the detector vouched for it.
class FaceTemplate {
 public:
  FaceTemplate(const Appearance& first, Features features);

  /// Moves the recent look `share` of the way to `seen`.
  void learn(const Appearance& seen, double share);

  /// Likewise, for a look that is known to be a face. These keep the template from drifting.
  void learn_detected(const Appearance& seen, double share);

  /// What to search for.
  const Appearance& target() const { return target_; }
  double unlikeness_of(const Appearance& seen) const { return unlikeness(seen, target_, features_); }

  /// The unlikeness to the nearest of all the looks that are remembered.
  double strangeness_of(const Appearance& seen) const;

 private:
  double distance_from_views(const Appearance& seen) const;

  Features features_;
  AverageLook recent_;
  AverageLook anchor_;
  std::vector<Appearance> views_;  ///< detected looks that differ from each other, oldest first
  Appearance target_;
};

}  // namespace facetrackd
