#include "tracking/tracks/follower.h"

#include <algorithm>
#include <cmath>

namespace facetrackd {
namespace {

// Unlikeness, from a good match to none.
constexpr double kFixtureDoubt = 0.55;
constexpr double kWideningUnlikeness = 0.6;
constexpr double kUnsureUnlikeness = 0.65;
constexpr double kSizingUnlikeness = 0.7;
constexpr double kFoundDoubt = 0.7;
constexpr double kLostDoubt = 0.8;
constexpr double kDoubtPerFace = 0.1;

/// Motion is not carried on, nor a look learnt, for more than this between two frames.
constexpr double kLongestStep = 0.2;
constexpr double kTemplateMemory = 0.3;
constexpr double kUsualMemory = 1;
/// Learning fades out between half of this and all of it, above the usual unlikeness.
constexpr double kCoveredExcess = 0.45;

constexpr double kDetectionLearning = 0.2;
constexpr double kReturnLearning = 0.7;

}  // namespace

Follower::Follower(const Match& first, double time, const TrackerSettings& settings, double span)
    : adapts_(settings.adapts),
      span_(span),
      template_(first.appearance, settings.features),
      window_(first.window),
      face_(face_in(window_)),
      expected_(first.window),
      now_(time),
      seen_at_(time) {}

void Follower::plan(const Frame& frame, double time, const SearchPlanner& planner, bool may_widen,
                    std::vector<Search>& searches) {
  step_ = std::max(time - now_, 1e-3);
  now_ = time;
  const auto travel = [&](double velocity, int cell) {
    const double reach = kMaxSearchRadius * cell;
    // Half a step: heads change direction too often to trust all of it.
    return static_cast<int>(
        std::clamp(velocity * std::min(step_, kLongestStep) / 2, -reach, reach));
  };
  expected_ = window_;
  expected_.x += travel(velocity_x_, window_.cell_width);
  expected_.y += travel(velocity_y_, window_.cell_height);
  planner.seek(frame, expected_, template_.target(), searches);
  if (may_widen && adapts_ && !is_fixture_ && (is_lost_ || unlikeness_ > kWideningUnlikeness)) {
    for (const int down : {-2 * kMaxSearchRadius, 2 * kMaxSearchRadius}) {
      for (const int across : {-2 * kMaxSearchRadius, 2 * kMaxSearchRadius}) {
        planner.seek(frame, expected_.moved_by_half_cells(across, down), template_.target(),
                     searches);
      }
    }
  }
}

void Follower::list_sightings(std::span<const Match> matches, bool guesses,
                              std::vector<Sighting>& found) const {
  found.clear();
  if (!adapts_ && !matches.empty()) {
    const Match& best = *std::ranges::min_element(matches, {}, &Match::cost);
    const double unlikeness = template_.unlikeness_of(best.appearance);
    found.push_back({&best, unlikeness, unlikeness});
    return;
  }
  double limit = is_lost_ && !guesses ? kFoundDoubt : kLostDoubt;
  if (is_fixture_) {
    limit = kFixtureDoubt;
  }
  for (const Match& match : matches) {
    const double unlikeness = template_.unlikeness_of(match.appearance);
    const double doubt =
        unlikeness + kDoubtPerFace * faces_apart(expected_, match.window) / (1 + 2 * unseen_for());
    if (doubt <= limit) {
      found.insert(std::ranges::upper_bound(found, doubt, {}, &Sighting::doubt),
                   {&match, unlikeness, doubt});
    }
  }
}

void Follower::follow(const Sighting& sighting, bool may_resize) {
  const Window& found = sighting.match->window;
  if (adapts_ && !is_lost_) {
    velocity_x_ = (found.x - window_.x) / step_;
    velocity_y_ = (found.y - window_.y) / step_;
  }
  // A poor match says little about size, and would only let it wander.
  const bool resizes = !adapts_ || (may_resize && sighting.unlikeness <= kSizingUnlikeness);
  move_to(between(window_, found, 1, resizes ? 1 : 0));
  unlikeness_ = sighting.unlikeness;
  seen_at_ = now_;
  is_lost_ = false;
  if (adapts_ && !is_fixture_) {
    // A match that is suddenly much worse than usual is probably covered by something.
    const double uncovered = std::clamp(
        2 * (usual_unlikeness_ + kCoveredExcess - unlikeness_) / kCoveredExcess, 0.0, 1.0);
    const double seconds = std::min(step_, kLongestStep);
    template_.learn(sighting.match->appearance, uncovered * share_after(seconds, kTemplateMemory));
    usual_unlikeness_ += (unlikeness_ - usual_unlikeness_) * share_after(seconds, kUsualMemory);
  }
}

void Follower::lose() {
  velocity_x_ = velocity_y_ = 0;
  is_lost_ = true;
}

bool Follower::is_sure() const {
  return !is_lost_ && unlikeness_ <= kUnsureUnlikeness;
}

void Follower::expect_at(const Window& window) {
  if (is_lost_ && adapts_ && !is_fixture_) {
    move_to(window);
  }
}

void Follower::correct(const Match& look, double place_share, double size_share) {
  if (adapts_ && !is_fixture_) {
    move_to(between(window_, look.window, place_share, size_share));
    template_.learn_detected(look.appearance, kDetectionLearning);
  }
}

void Follower::jump_to(const Match& look, double size_share) {
  if (adapts_ && !is_fixture_) {
    move_to(between(window_, look.window, 1, size_share));
    velocity_x_ = velocity_y_ = 0;
    template_.learn_detected(look.appearance, kReturnLearning);
    seen_at_ = now_;
    is_lost_ = false;
  }
}

void Follower::move_to(const Window& window) {
  window_ = window;
  face_ = face_in(window);
}

double Follower::faces_apart(const Window& from, const Window& to) const {
  return cells_apart(from, to) * span_ / kWindowSide;
}

}  // namespace facetrackd
