#include "tracking/tracks/shape_change_detector.h"

#include "tracking/matching/appearance.h"

namespace facetrackd {
namespace {

/// Resampling alone makes a rigid pattern differ from itself by nearly this much.
constexpr double kChangeOfShape = 0.35;

}  // namespace

Search ShapeChangeDetector::look(const Frame& frame, const Window& now) const {
  return {.frame = &frame,
          .start = confine(between(first_window_, now, 1, 0), frame.size()),
          .radius = first_ ? kMaxSearchRadius : 0,
          .target = first_ ? &*first_ : nullptr};
}

void ShapeChangeDetector::observe(const Match& match) {
  if (!first_) {
    first_ = match.appearance;
  }
  has_changed_ |= unlikeness(match.appearance, *first_) > kChangeOfShape;
}

}  // namespace facetrackd
