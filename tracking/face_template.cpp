#include "tracking/face_template.h"

#include <algorithm>
#include <limits>


namespace facetrackd {
namespace {

constexpr double kAnchorShare = 0.2;
constexpr double kAnchorLearning = 0.2;
constexpr double kNewViewUnlikeness = 0.4;
constexpr std::size_t kMostViews = 8;

}  // namespace

FaceTemplate::FaceTemplate(const Appearance& first, Features features)
    : features_(features), recent_(first), anchor_(first), views_{first}, target_(first) {}

void FaceTemplate::learn(const Appearance& seen, double share) {
  recent_.blend(seen, share);
  target_ = recent_.mixed_with(anchor_, kAnchorShare);
}

void FaceTemplate::learn_detected(const Appearance& seen, double share) {
  if (distance_from_views(seen) > kNewViewUnlikeness) {
    if (views_.size() == kMostViews) {
      views_.erase(views_.begin() + 1);  // the first is the only one that is surely this face
    }
    views_.push_back(seen);
  }
  anchor_.blend(seen, kAnchorLearning);
  learn(seen, share);
}

double FaceTemplate::strangeness_of(const Appearance& seen) const {
  return std::min({unlikeness_of(seen), unlikeness(seen, anchor_.rounded(), features_),
                   distance_from_views(seen)});
}

double FaceTemplate::distance_from_views(const Appearance& seen) const {
  double least = std::numeric_limits<double>::infinity();
  for (const Appearance& view : views_) {
    least = std::min(least, unlikeness(seen, view, features_));
  }
  return least;
}

}  // namespace facetrackd
