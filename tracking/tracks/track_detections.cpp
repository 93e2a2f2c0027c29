// Which detections a track may take, and how they correct it.

#include <algorithm>
#include <cmath>
#include <limits>

#include "tracking/tracks/track.h"

namespace facetrackd {
namespace {

// How far a detection may be, in widths of the face.
constexpr double kMatchReach = 0.6;
constexpr double kReachAfterLeaving = 1;
/// While a face is missed, matching may follow the head as it turns, and get this far from it.
constexpr double kTurnPerSecond = 2;
/// A given box has no new track to hand its face to, so it reaches this many times as far.
constexpr double kGivenReach = 3;
/// A weak detection must be within this share of the reach, as must one that matching led to.
constexpr double kCloseShare = 0.6;
/// Unless matching led to it, it must also follow a sure one within this time.
constexpr double kWeakSeconds = 0.1;
/// A match as good as this is not overruled by the face's motion.
constexpr double kPlainMatchUnlikeness = 0.5;

// How much a detection's size may differ. Each second of doubt allows more.
constexpr double kMostSizeRatio = 1.5;
constexpr double kSizeRatioPerSecond = 0.3;
/// One who walks towards the camera behind another comes out much larger.
constexpr double kHiddenGrowthPerSecond = 0.8;

// How unlike the face's remembered looks it may be. A new pose is as strange as another person.
constexpr double kFollowedStrangeness = 1.1;
constexpr double kNewPoseStrangeness = 1;
constexpr double kSamePoseStrangeness = 0.72;
constexpr double kCascadeStrangeness = 0.8;
constexpr double kStrictStrangeness = 0.7;
/// Where matching is sure of another place, the detection is more likely a neighbour.
constexpr double kContradictingStrangeness = 0.6;
constexpr double kSureGivenStrangeness = 0.75;
constexpr double kGivenStrangeness = 0.85;
constexpr double kStrangenessPerSecond = 0.03;
/// With less doubt than this, the face has hardly been missed.
constexpr double kSlightDoubt = 0.3;
/// The template knows the latest pose, but some of what it knows is the background.
constexpr double kBackgroundLikeness = 0.15;

// Costs, against 1 for a distance at the limit of reach.
constexpr double kSizeCost = 1;
constexpr double kStrangenessCost = 2;
constexpr double kUnsureCost = 0.3;
constexpr double kMissedCost = 0.3;
/// People leave by the same door, so the next one is often where the last one was.
constexpr double kLeftCost = 0.7;
constexpr double kTentativeCost = 0.2;
/// Worth falls steeply with cost, so that two poor pairs never outweigh one good one.
constexpr double kSteepness = 3;

/// A detection farther than this from the match, in widths of the face, shows that to be wrong.
constexpr double kNear = 0.3;
/// A face in profile is off the middle of its head, which is what matching follows, and is smaller.
constexpr double kNearInProfile = 0.9;
constexpr double kProfileWeight = 0.2;
constexpr double kWeakWeight = 0.3;
/// A detection's box jitters, so it corrects only a share of the drift.
constexpr double kPlaceCorrection = 0.3;
constexpr double kSizeCorrection = 0.7;
constexpr double kJumpGrowth = 0.5;
constexpr double kJumpShrinking = 0.15;

// A given box is corrected seldom and gently, since its framing fits only some poses.
constexpr int kFramingPairs = 4;
constexpr double kGivenInterval = 0.15;
constexpr double kGivenNear = 0.5;
constexpr double kGivenFrontality = 0.5;
constexpr double kGivenPlaceCorrection = 0.2;
constexpr double kGivenSizeCorrection = 0.3;

}  // namespace

const Match& Track::own_look(const DetectedFace& face) const {
  return framing_ ? framed_looks_[face.index] : *face.look;
}

double Track::distance_from_match(const Window& detected) const {
  return follower_.faces_apart(follower_.window(), detected) / kMatchReach;
}

double Track::distance_to(const Window& detected) const {
  if (has_left()) {
    return follower_.faces_apart(motion_.last(), detected) / kReachAfterLeaving;
  }
  const double from_match = distance_from_match(detected);
  const bool is_plain = !follower_.is_lost() && evidence_.doubt() == 0 &&
                        follower_.unlikeness() < kPlainMatchUnlikeness;
  if (is_plain || is_static_ || !follower_.adapts() || (is_given_ && !framing_)) {
    return from_match;
  }
  const double from_motion = motion_.distance_to(detected, now_) / (is_given_ ? kGivenReach : 1);
  return follower_.is_lost() ? from_motion : std::min(from_match, from_motion);
}

bool Track::contradicts_match(const Window& detected) const {
  const double apart = follower_.faces_apart(follower_.window(), detected);
  return !is_given_ && follower_.adapts() && is_in_sight() && follower_.is_sure() &&
         apart > std::max(kMatchReach, kTurnPerSecond * evidence_.doubt());
}

bool Track::is_followed_to(const Window& detected) const {
  return is_in_sight() && distance_from_match(detected) < kCloseShare;
}

double Track::size_ratio_to(const Window& detected) const {
  return std::min(size_ratio(follower_.window(), detected), size_ratio(motion_.last(), detected));
}

double Track::strangeness_to_template(const Match& look) const {
  return follower_.unlikeness_of(look) + (is_in_sight() ? 0 : kBackgroundLikeness);
}

double Track::most_strangeness(const Window& detected) const {
  if (contradicts_match(detected)) {
    return kContradictingStrangeness;
  }
  const bool is_fresh = evidence_.doubt() <= kSlightDoubt;
  if (!follower_.adapts()) {
    return std::numeric_limits<double>::infinity();
  }
  if (framing_) {
    return is_fresh && follower_.is_sure() ? kSureGivenStrangeness : kGivenStrangeness;
  }
  if (is_static_ || (has_left() && !is_fresh)) {
    return kStrictStrangeness;
  }
  if (is_given_ || is_fresh || is_followed_to(detected)) {
    return kFollowedStrangeness;
  }
  if (!is_excused_) {
    return kSamePoseStrangeness;
  }
  const double at_first =
      evidence_.is_found_by_checks() ? kNewPoseStrangeness : kCascadeStrangeness;
  return std::max(kSamePoseStrangeness,
                  at_first - kStrangenessPerSecond * std::max(now_ - seen_at_ - 0.5, 0.0));
}

bool Track::reaches(const DetectedFace& face) const {
  if (is_given_ && !framing_ && !follower_.is_sure()) {
    return false;
  }
  const Window& detected = own_look(face).window;
  const double distance = distance_to(detected);
  const bool has_grown = is_excused_ && detected.cell_width > motion_.last().cell_width;
  const double leeway = has_grown ? kHiddenGrowthPerSecond * std::min(evidence_.doubt(), 2.0)
                                  : kSizeRatioPerSecond * std::min(evidence_.doubt(), 1.0);
  if (distance > 1 || size_ratio_to(detected) > kMostSizeRatio + leeway ||
      (evidence_.is_weak(face) && distance > kCloseShare)) {
    return false;
  }
  const bool is_return = !is_followed_to(detected) && now_ - evidence_.vouched_at() > kWeakSeconds;
  return !is_return || is_given_ || evidence_.is_clear(face);
}

bool Track::recognises(const DetectedFace& face) const {
  const Match& look = own_look(face);
  const double most = most_strangeness(look.window);
  return strangeness_to_template(look) <= most ||
         memory_.strangeness_of(face.core->appearance) <= most;
}

std::optional<double> Track::affinity(const DetectedFace& face) const {
  const Match& look = own_look(face);
  const double strangeness =
      std::min(memory_.strangeness_of(face.core->appearance), strangeness_to_template(look));
  if (strangeness > most_strangeness(look.window)) {
    return std::nullopt;
  }
  const double cost = distance_to(look.window) + kSizeCost * std::log(size_ratio_to(look.window)) +
                      kStrangenessCost * strangeness + kUnsureCost * (1 - face.confidence) +
                      (evidence_.doubt() > kSlightDoubt ? kMissedCost : 0) +
                      (has_left() ? kLeftCost : 0) + (id_ == 0 ? kTentativeCost : 0);
  return std::exp(-kSteepness * cost);
}

void Track::adopt(const DetectedFace& face) {
  const bool is_weak = evidence_.is_weak(face);
  frontality_ = face.frontality;
  confidence_ = face.confidence;
  evidence_.add(face, now_, is_crowded_);
  if (!is_weak) {
    is_given_up_ = false;
    memory_.remember(face.core->appearance);
  }
  if (is_given_) {
    correct_given_by(face, is_weak);
  } else {
    correct_by(face, is_weak);
  }
  motion_.observe(follower_.window(), now_);
}

void Track::correct_by(const DetectedFace& face, bool is_weak) {
  const Match& look = *face.look;
  const bool grows = look.window.cell_width > follower_.window().cell_width;
  const double weight = is_weak ? kWeakWeight : 1;
  if (follower_.is_lost() || follower_.faces_apart(follower_.window(), look.window) >
                                 std::lerp(kNearInProfile, kNear, face.frontality)) {
    follower_.jump_to(look, weight * (grows ? kJumpGrowth : kJumpShrinking));
  } else {
    const double by_pose = std::lerp(kProfileWeight, 1.0, face.frontality);
    follower_.correct(look, weight * by_pose * kPlaceCorrection,
                      weight * (grows ? 1 : by_pose) * kSizeCorrection);
  }
}

void Track::correct_given_by(const DetectedFace& face, bool is_weak) {
  const Match& look = own_look(face);
  if (is_weak) {
    return;
  }
  if (!framing_) {
    framing_.emplace(face.look->window, follower_.window());
    framed_at_ = now_;
    return;
  }
  const double apart = follower_.faces_apart(follower_.window(), look.window);
  if (follower_.is_lost() || apart > (follower_.is_sure() ? kGivenNear : kNear)) {
    const bool grows = look.window.cell_width > follower_.window().cell_width;
    follower_.jump_to(look, grows ? kJumpGrowth : kJumpShrinking);
  } else if (!follower_.is_sure()) {
    follower_.correct(look, kGivenPlaceCorrection, kGivenSizeCorrection);
  } else if (face.frontality >= kGivenFrontality && now_ - framed_at_ >= kGivenInterval) {
    framed_at_ = now_;
    if (framing_->pairs() < kFramingPairs) {
      framing_->add(face.look->window, follower_.window());
    } else {
      follower_.correct(look, kGivenPlaceCorrection, kGivenSizeCorrection);
    }
  }
}

}  // namespace facetrackd
