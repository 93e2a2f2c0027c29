#pragma once

#include <optional>

#include "tracking/matching/matcher.h"

namespace facetrackd {

/// Watches one spot of the picture for any change beyond noise. A real face changes often,
/// even when the person sits still.
class StillnessDetector {
 public:
  StillnessDetector(const Window& spot, double time)
      : spot_(spot), since_(time), unchanged_at_(time) {}

  Search look(const Frame& frame) const;

  /// Takes that search's result, and returns whether the spot is as it first was.
  bool observe(const Appearance& look, double time);

  /// Starts again.
  void move_to(const Window& spot, double time);

  const Window& spot() const { return spot_; }
  double since() const { return since_; }
  double unchanged_at() const { return unchanged_at_; }

 private:
  Window spot_;
  double since_;
  double unchanged_at_;
  std::optional<std::array<std::int8_t, kWindowCells>> first_;
  std::array<std::int8_t, kWindowCells> last_{};
  double last_time_ = 0;
  double noise_ = 0;  ///< the unlikeness of one frame to the next, when nothing moves
};

}  // namespace facetrackd
