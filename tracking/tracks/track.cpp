#include "tracking/tracks/track.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace facetrackd {
namespace {

/// Between the checks of a face that is matched well. One that is not is checked in every frame.
constexpr double kCheckInterval = 0.06;
/// So is a tentative one, for this long.
constexpr double kNewSeconds = 0.5;
/// For a fixture, and for a face that has been out of sight for so long.
constexpr double kSlowCheckInterval = 0.5;
constexpr double kGoneSeconds = 2;
/// Just often enough to keep vouching for a face.
constexpr double kOverloadedCheckInterval = 0.25;
/// Its motion gets a check of its own if it leads this far from the match, in widths of the face.
constexpr double kSecondCheckDistance = 0.5;

/// A missed face at the picture's edge, or at another's head, is given up at this doubt.
constexpr double kCoveredDoubt = 0.05;
/// Any is, on a spot that has not changed for this long.
constexpr double kStillSeconds = 1;
constexpr double kStillSecondsWithoutChecks = 3;
/// Any is, if it has not been matched for this long.
constexpr double kLostSeconds = 0.3;
/// Otherwise it has its evidence's trust, and half of that at this speed, in its widths a second.
constexpr double kHalfTrustSpeed = 1;
/// A miss says less of a fixture, or from a cascade, which misses any tilted or turned face.
constexpr double kLenience = 6;

/// Checks know a face's size better than matching does, until there is this much doubt.
constexpr double kResizeDoubt = 0.3;
/// A face is hard to detect above this speed, or if matching has carried it through this much
/// doubt.
constexpr double kFastSpeed = 1.5;
constexpr double kTurnedDoubt = 0.15;

/// A face is leaving if in this time it will have less room to the edge, in its widths.
constexpr double kLeavingSeconds = 0.3;
constexpr double kLeavingRoom = 0.6;
/// One that was last seen with less room than this has left the frame.
constexpr double kRoomAtEnd = 0.75;
/// With this much, the edge cannot be what changes its shape.
constexpr double kWholeRoom = 1;

/// A detection vouches for the track for this long.
constexpr double kVouchedSeconds = 0.3;
/// What a face did longer than this before it was confirmed is not counted.
constexpr double kEarlierSeconds = 5;

/// Stillness is judged in no more than this many widths of the face, so that neighbours matter
/// little.
constexpr double kSpotSpan = 1.4;
/// A static track stops being so when it moves so many cells, or looks different for so long.
constexpr double kStaticEndCells = 3;
constexpr double kStaticEndSeconds = 2;

}  // namespace

Track::Track(int id, const Match& look, double time, const TrackerSettings& settings, double span)
    : id_(id),
      serial_(id),
      is_given_(id != 0),
      follower_(look, time, settings, span),
      motion_(look.window, time, span),
      evidence_(time),
      stillness_(spot(), time),
      now_(time),
      started_at_(time),
      checked_at_(time),
      seen_at_(time),
      seen_in_(follower_.face()) {}

Track::Track(const DetectedFace& face, std::int64_t serial, double time,
             const TrackerSettings& settings, double span)
    : Track(0, *face.look, time, settings, span) {
  serial_ = serial;
  frontality_ = face.frontality;
  confidence_ = face.confidence;
  evidence_.add(face, time, false);
  memory_.remember(face.core->appearance);
  if (settings.confirm_score) {
    shape_.emplace(face.look->window);
  }
}

void Track::plan_searches(const Frame& frame, double time, const SearchPlanner& planner,
                          std::vector<Search>& searches) {
  watches_shape_ = shape_ && !shape_->has_changed() && is_detected() &&
                   room_to_edge(follower_.face(), frame.size()) >= kWholeRoom;
  now_ = time;
  confidence_ = 0;
  is_checked_ = false;
  if (!is_given_ && seen_at_ - evidence_.detected_at() <= kVouchedSeconds) {
    follower_.expect_at(confine(motion_.expected_at(time), frame.size()));
  }
  const std::size_t before = searches.size();
  follower_.plan(frame, time, planner, is_given_ || (id_ != 0 && !is_given_up_), searches);
  search_count_ = searches.size() - before;
  if (!is_given_) {
    searches.push_back(stillness_.look(frame));
  }
  if (watches_shape_) {
    searches.push_back(shape_->look(frame, follower_.window()));
  }
}

void Track::receive_matches(std::span<const Match>& matches) {
  follower_.list_sightings(take_front(matches, search_count_), is_given_, sightings_);
  if (!is_given_) {
    is_unchanged_ = stillness_.observe(take_front(matches, 1).front().appearance, now_);
  }
  if (shape_ && watches_shape_) {
    shape_->observe(take_front(matches, 1).front());
  }
}

void Track::follow(const Sighting& sighting) {
  follower_.follow(
      sighting, is_given_ || !evidence_.is_found_by_checks() || evidence_.doubt() > kResizeDoubt);
}

bool Track::is_check_due(double overload) const {
  const double since = now_ - checked_at_;
  if (since < std::min(kCheckInterval * (overload - 1), kOverloadedCheckInterval)) {
    return false;
  }
  if (is_given_) {
    return !follower_.is_sure();
  }
  if (is_static_ || now_ - seen_at_ > kGoneSeconds) {
    return since >= kSlowCheckInterval;
  }
  const bool is_new = id_ == 0 && now_ - started_at_ < kNewSeconds;
  const bool is_unsure = !is_given_up_ && (!follower_.is_sure() || evidence_.was_missed());
  return is_new || is_unsure || since >= kCheckInterval;
}

void Track::plan_checks(const Frame& frame, double overload, std::vector<Check>& checks) {
  is_checked_ = is_check_due(overload);
  if (!is_checked_) {
    return;
  }
  checked_at_ = now_;
  checks.push_back({&frame, follower_.face(), is_given_});
  const Window expected = confine(motion_.expected_at(now_), frame.size());
  if (follower_.faces_apart(follower_.window(), expected) > kSecondCheckDistance) {
    checks.push_back({&frame, follower_.face_in(expected), is_given_});
  }
}

void Track::plan_looks(const Frame& frame, const SearchPlanner& planner,
                       std::span<const Window> detections, std::vector<Search>& searches) const {
  for (std::size_t index = 0; framing_ && index < detections.size(); ++index) {
    searches.push_back(planner.look_at(frame, framing_->around(detections[index])));
  }
}

void Track::receive_looks(std::span<const Match>& looks, std::size_t detections) {
  framed_looks_ = take_front(looks, framing_ ? detections : 0);
}

bool Track::should_give_up() const {
  const double doubt = evidence_.doubt();
  if (doubt == 0 || is_static_) {
    return doubt > kLenience * evidence_.trust();
  }
  const bool is_checked = evidence_.is_found_by_checks();
  const bool is_on_still_spot =
      stillness_.since() >= evidence_.detected_at() &&
      now_ - stillness_.since() > (is_checked ? kStillSeconds : kStillSecondsWithoutChecks);
  const double trust =
      evidence_.trust() * (is_checked ? 1 : kLenience) / (1 + motion_.speed() / kHalfTrustSpeed);
  return is_on_still_spot || now_ - seen_at_ > kLostSeconds ||
         doubt > (is_crowded_ || is_leaving_ ? kCoveredDoubt : trust);
}

void Track::judge_sight(bool is_scanned, bool is_crowded, Size frame) {
  // A face that no check has found may be of a kind that only another of the models knows.
  if (!is_detected() && (is_scanned || (is_checked_ && evidence_.is_found_by_checks()))) {
    evidence_.add_miss(now_);
  }
  is_crowded_ = is_crowded;
  const Window soon = motion_.expected_at(evidence_.detected_at() + kLeavingSeconds);
  is_leaving_ = room_to_edge(follower_.face_in(soon), frame) < kLeavingRoom;
  const bool is_hard_to_see = is_crowded || motion_.speed() > kFastSpeed ||
                              (is_in_sight() && evidence_.doubt() > kTurnedDoubt);
  is_excused_ = (is_excused_ && evidence_.doubt() > 0) ||
                (is_hard_to_see && now_ - seen_at_ < kVouchedSeconds);
  is_given_up_ |= should_give_up();
  is_in_sight_ = !is_given_up_ && !follower_.is_lost();
  if (is_in_sight_) {
    seen_at_ = now_;
    seen_in_ = follower_.face();
  }
  if (id_ == 0 && is_in_sight_ && evidence_.vouched_at() == now_) {
    std::erase_if(earlier_,
                  [&](const EarlierPlace& place) { return now_ - place.time > kEarlierSeconds; });
    earlier_.push_back({0, clip(seen_in_, frame), now_});
  }
}

bool Track::is_confirmed(const TrackerSettings& settings) const {
  const bool has_changed_shape = shape_ && shape_->has_changed();
  return id_ == 0 && is_in_sight_ && is_detected() &&
         (settings.confirm_score ? evidence_.reaches(*settings.confirm_score, has_changed_shape)
                                 : evidence_.confirms(has_moved_));
}

std::vector<EarlierPlace> Track::start(int id) {
  id_ = id;
  started_at_ = now_;
  shape_.reset();
  std::erase_if(earlier_, [&](const EarlierPlace& place) { return place.time == now_; });
  for (EarlierPlace& place : earlier_) {
    place.id = id;
  }
  return std::exchange(earlier_, {});
}

Window Track::spot() const {
  return follower_.window().scaled(
      static_cast<int>(std::lround(1000 * std::min(1.0, kSpotSpan / follower_.span()))));
}

bool Track::judge_stillness(double static_after) {
  const bool was_static = is_static_;
  if (is_static_) {
    const bool has_moved = cells_apart(stillness_.spot(), follower_.window()) > kStaticEndCells;
    const bool has_changed = now_ - stillness_.unchanged_at() > kStaticEndSeconds;
    is_static_ = is_unchanged_ || follower_.is_lost() || !(has_moved || has_changed);
  } else {
    is_static_ = static_after > 0 && is_unchanged_ && now_ - stillness_.since() >= static_after &&
                 evidence_.detected_at() > stillness_.since() && !follower_.is_lost();
  }
  if (!is_static_ && !is_unchanged_) {
    stillness_.move_to(spot(), now_);
  }
  // Someone who passes a fixture does not make it a face.
  has_moved_ = !is_static_ && (has_moved_ || !is_unchanged_);
  follower_.set_fixture(is_static_);
  return is_static_ != was_static;
}

std::optional<EndReason> Track::reason_to_end(Size frame, const TrackerSettings& settings) const {
  const bool is_overdue = now_ - seen_at_ > settings.lost_timeout;
  const bool is_refuted = id_ == 0 && evidence_.refutes();
  if (is_given_ || (!is_overdue && !is_refuted)) {
    return std::nullopt;
  }
  return room_to_edge(seen_in_, frame) < kRoomAtEnd ? EndReason::kLeftFrame : EndReason::kLost;
}

TrackedFace Track::report(Size frame) const {
  const double since_vouched = now_ - evidence_.vouched_at();
  return {.id = id_,
          .box = is_given_ ? follower_.face() : clip(seen_in_, frame),
          .is_static = is_static_,
          .is_sure = follower_.is_sure(),
          .confidence = since_vouched > 0 ? 0 : confidence_,
          .frontality = frontality_,
          .is_vouched = since_vouched <= kVouchedSeconds};
}

PossibleFace Track::possible_face() const {
  return {follower_.face(), now_ - seen_at_, serial_};
}

EndedTrack Track::ending(Size frame, EndReason reason) const {
  return {report(frame), reason, std::max(0.0, seen_at_ - started_at_)};
}

double room_to_edge(const Box& box, Size frame) {
  const auto room = [](int start, int length, int limit) {
    const double centre = start + length / 2.0;
    return std::min(centre, limit - centre) / length;
  };
  return std::min(room(box.x, box.width, frame.width), room(box.y, box.height, frame.height));
}

}  // namespace facetrackd
