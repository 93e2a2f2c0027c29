#pragma once

#include <array>

#include "tracking/matcher.h"

namespace facetrackd {

/// What one face looks like: mostly a running average, anchored by its first appearance.
class FaceTemplate {
 public:
  explicit FaceTemplate(const Appearance& first);

  /// `seconds` is how long this appearance stands for.
  void learn(const Appearance& seen, double seconds);

  const Appearance& target() const { return target_; }

 private:
  Appearance first_;
  std::array<int, std::tuple_size_v<Appearance>> average_;  ///< with 8 bits after the point
  Appearance target_;
};

/// From 0 for equal appearances, to about 1 for unrelated ones.
double unlikeness(const Appearance& a, const Appearance& b);

}  // namespace facetrackd
