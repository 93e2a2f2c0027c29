#include "tracking/track.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "tracking/tune.h"

namespace facetrackd {
namespace {

TUNE(kEvidenceMemory, 0.5);
/// However seldom the scans, one counts for no longer than this.
TUNE(kLongestScan, 0.4);
TUNE(kLeastTentativeSeconds, 0.15);
TUNE(kTentativeTimeout, 0.5);
constexpr int kLeastMissedScans = 2;

/// Without a detection, a track has slid onto the background: soon if nothing changes there.
TUNE(kUndetectedStillSeconds, 3);
TUNE(kUndetectedSeconds, 30);

/// A fixture comes to life by moving so many cells, or by looking different for so long.
TUNE(kWakingCells, 3);
TUNE(kWakingSeconds, 2);

constexpr double kRoomOfLeaving = 0.75;
TUNE(kDebug, 0);

}  // namespace

Track::Track(const Match& look, double time, const TrackerSettings& settings)
    : follower_(look, time, settings),
      stillness_(look.window, time),
      now_(time),
      started_at_(time),
      detected_at_(time) {}

Track Track::given(int id, const Match& look, double time, const TrackerSettings& settings) {
  Track track(look, time, settings);
  track.id_ = id;
  track.is_given_ = true;
  return track;
}

void Track::plan(const Frame& frame, double time, const Seeker& seeker,
                 std::span<const Window> detections, std::vector<Search>& searches) {
  now_ = time;
  const std::size_t before = searches.size();
  follower_.plan(frame, time, seeker, searches);
  search_count_ = searches.size() - before;
  framed_look_count_ = framing_ ? detections.size() : 0;
  for (std::size_t index = 0; framing_ && index < detections.size(); ++index) {
    searches.push_back(seeker.look_at(frame, framing_->around(detections[index])));
  }
  if (!is_given_) {
    searches.push_back(stillness_.look(frame));
  }
}

void Track::receive(std::span<const Match>& matches) {
  sightings_ = follower_.sightings(take_front(matches, search_count_));
  framed_looks_ = take_front(matches, framed_look_count_);
  if (!is_given_) {
    is_unchanged_ = stillness_.observe(take_front(matches, 1).front().appearance, now_);
  }
}

std::optional<double> Track::affinity(std::span<const Match> looks, int index) const {
  constexpr double kConfirmedBonus = 0.2;
  const bool awaits_framing = is_given_ && !framing_;
  if (awaits_framing && !follower_.is_sure()) {
    return std::nullopt;
  }
  const std::optional<double> gain =
      follower_.affinity(framing_ ? framed_looks_[index] : looks[index], awaits_framing);
  return gain && id_ != 0 ? *gain + kConfirmedBonus : gain;
}

void Track::adopt(std::span<const Match> looks, int index) {
  if (is_given_ && !framing_) {
    framing_.emplace(looks[index].window, follower_.window());
  } else {
    follower_.adopt(framing_ ? framed_looks_[index] : looks[index]);
  }
}

void Track::count_scan(double score, double seconds) {
  evidence_ += (score - evidence_) * share_after(std::min(seconds, kLongestScan), kEvidenceMemory);
  if (kDebug) { Box b = follower_.face(); fprintf(stderr, "scan t=%.2f id=%d born=%.2f box=%d,%d,%d score=%.0f ev=%.1f lost=%d sure=%d\n", now_, id_, started_at_, b.x, b.y, b.width, score, evidence_, follower_.is_lost(), follower_.is_sure()); }
  if (score > 0) {
    ++detections_;
    missed_scans_ = 0;
    detected_at_ = now_;
  } else {
    ++missed_scans_;
  }
}

bool Track::deserves_id(double confirm_score) const {
  return id_ == 0 && !follower_.is_lost() && detections_ > 1 && evidence_ >= confirm_score &&
         now_ - started_at_ >= kLeastTentativeSeconds;
}

void Track::start(int id) {
  id_ = id;
  started_at_ = now_;
}

bool Track::judge_stillness(double static_after) {
  const bool was_static = is_static_;
  if (is_static_) {
    const bool has_moved = cells_apart(stillness_.spot(), follower_.window()) > kWakingCells;
    const bool has_changed = now_ - stillness_.unchanged_at() > kWakingSeconds;
    is_static_ = is_unchanged_ || follower_.is_lost() || !(has_moved || has_changed);
  } else {
    is_static_ = static_after > 0 && is_unchanged_ && now_ - stillness_.since() >= static_after &&
                 detected_at_ > stillness_.since() && !follower_.is_lost();
  }
  if (!is_static_ && !is_unchanged_) {
    stillness_.move_to(follower_.window(), now_);
  }
  follower_.set_fixture(is_static_);
  return is_static_ != was_static;
}

bool Track::has_slid_off() const {
  if (missed_scans_ < kLeastMissedScans) {
    return false;
  }
  const double undetected = now_ - detected_at_;
  if (id_ == 0) {
    return undetected > kTentativeTimeout;
  }
  return undetected > kUndetectedSeconds ||
         (!follower_.is_lost() && detected_at_ <= stillness_.since() &&
          now_ - stillness_.since() > kUndetectedStillSeconds);
}

std::optional<EndReason> Track::reason_to_end(Size frame, double lost_timeout) const {
  const bool is_overdue = follower_.is_lost() && now_ - follower_.seen_at() > lost_timeout;
  if (is_given_ || !(is_overdue || has_slid_off())) {
    return std::nullopt;
  }
  return is_overdue && room_to_edge(follower_.face(), frame) < kRoomOfLeaving ? EndReason::kLeftFrame
                                                                             : EndReason::kLost;
}

TrackedFace Track::report(Size frame) const {
  const Box face = follower_.face();
  return {id_, is_given_ ? face : clip(face, frame), is_static_, follower_.is_sure()};
}

EndedTrack Track::ending(Size frame, EndReason reason) const {
  return {report(frame), reason, std::max(0.0, follower_.seen_at() - started_at_)};
}

double room_to_edge(const Box& box, Size frame) {
  const auto room = [](int start, int length, int limit) {
    const double centre = start + length / 2.0;
    return std::min(centre, limit - centre) / length;
  };
  return std::min(room(box.x, box.width, frame.width), room(box.y, box.height, frame.height));
}

}  // namespace facetrackd
