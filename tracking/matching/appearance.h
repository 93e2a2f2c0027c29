#pragma once

#include "tracking/matching/look_arithmetic.h"

namespace facetrackd {

/// The weighted sum of absolute differences.
int cost_between(const Appearance& a, const Appearance& b, Features features = Features::kEdges);

/// For Features::kEdges: the cost against a blank wall.
int strength_of(const Appearance& appearance);

/// From 0 for equal appearances to about 1 for unrelated ones.
double unlikeness(const Appearance& a, const Appearance& b, Features features = Features::kEdges);

/// The first channel of an appearance.
using Shading = std::span<const std::int8_t, kWindowCells>;

double shading_unlikeness(Shading a, Shading b);

/// A running average of appearances.
class AverageLook {
 public:
  explicit AverageLook(const Appearance& first);

  /// Moves `share` of the way to `seen`.
  void blend(const Appearance& seen, double share);

  /// Writes this average, moved `share` of the way to the other.
  void mix_with(const AverageLook& other, double share, Appearance& mixed) const;
  Appearance rounded() const;

 private:
  matching::FineLook cells_;
};

/// How far an average with that `memory` moves in so many `seconds`.
double share_after(double seconds, double memory);

}  // namespace facetrackd
