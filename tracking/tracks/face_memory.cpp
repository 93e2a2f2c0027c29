#include "tracking/tracks/face_memory.h"

#include <algorithm>
#include <limits>

namespace facetrackd {
namespace {

constexpr double kSpan = 0.95;
constexpr double kAverageLearning = 0.35;
constexpr double kNewViewUnlikeness = 0.4;
constexpr std::size_t kMostViews = 8;

}  // namespace

Search FaceMemory::look(const Frame& frame, const Box& face) {
  return {.frame = &frame, .start = confine(window_around(face, kSpan), frame.size())};
}

void FaceMemory::remember(const Appearance& seen) {
  if (average_) {
    average_->blend(seen, kAverageLearning);
  } else {
    average_.emplace(seen);
  }
  if (!find_view_like(seen)) {
    if (views_.size() == kMostViews) {
      views_.erase(views_.begin() + 1);  // the first is the only one that is surely this face
    }
    likely_view_ = views_.size();
    views_.push_back(seen);
  }
}

double FaceMemory::strangeness_of(const Appearance& seen) const {
  double least =
      average_ ? unlikeness(seen, average_->rounded()) : std::numeric_limits<double>::infinity();
  for (const Appearance& view : views_) {
    least = std::min(least, unlikeness(seen, view));
  }
  return least;
}

bool FaceMemory::find_view_like(const Appearance& seen) {
  for (std::size_t tried = 0; tried < views_.size(); ++tried) {
    if (unlikeness(seen, views_[likely_view_]) <= kNewViewUnlikeness) {
      return true;
    }
    likely_view_ = (likely_view_ + 1) % views_.size();
  }
  return false;
}

}  // namespace facetrackd
