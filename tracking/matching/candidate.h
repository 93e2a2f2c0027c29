#pragma once

#include <limits>

#include "tracking/matching/matcher.h"

namespace facetrackd::matching {

/// One of the windows in a column of a patch.
struct Candidate {
  int down = 0;  ///< cells from the patch's centre
  int limit = std::numeric_limits<int>::max();
  int cost = 0;  ///< one above the limit may be given as any number above it
};

/// In a column of the widest grid.
inline constexpr int kMostCandidates = kMaxSearchRadius + 1;

}  // namespace facetrackd::matching
