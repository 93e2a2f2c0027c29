#pragma once

#include <cstdint>

#include "detection/image.h"
#include "tracking/matching/candidate.h"

namespace facetrackd::matching {

/// The cells of a window and its surroundings, for SearchSteps. This defines what every back end
/// must compute.
class ReferencePatch {
 public:
  /// `margin` is in cells, on every side of `centre`. The search must outlive the calls below.
  void sample(const Search& search, const Window& centre, int margin);

  Appearance describe(int across, int down) const;
  void set_costs(int across, std::span<Candidate> windows) const;

 private:
  const Search* search_ = nullptr;
  int margin_ = 0;
  Image<std::int16_t> greys_;  ///< with a rim of one more cell, which edges need
};

}  // namespace facetrackd::matching
