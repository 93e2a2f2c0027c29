#pragma once

#include <optional>
#include <vector>

#include "tracking/matching/appearance.h"

namespace facetrackd {

/// How one face has looked to the detector, without any background, so that it can be known again
/// in another place.
class FaceMemory {
 public:
  /// Describes a detection's box for the calls below.
  static Search look(const Frame& frame, const Box& face);

  void remember(const Appearance& seen);

  /// The unlikeness to the nearest look that is remembered; infinite if there is none.
  double strangeness_of(const Appearance& seen) const;

 private:
  /// Whether one of the views is much like it.
  bool find_view_like(const Appearance& seen);

  std::optional<AverageLook> average_;
  std::vector<Appearance> views_;  ///< that differ from each other, oldest first
  std::size_t likely_view_ = 0;    ///< the last that was found or added
};

}  // namespace facetrackd
