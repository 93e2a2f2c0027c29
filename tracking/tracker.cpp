#include "tracking/tracker.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace facetrackd {
namespace {

constexpr int kDetectionsToStart = 3;
constexpr int kMissesToDropTentative = 2;
/// A track that no scan has confirmed for this long has probably slid onto the background.
constexpr double kUndetectedSeconds = 10;
constexpr int kUndetectedScans = 5;
constexpr double kSameFaceOverlap = 0.3;
constexpr double kDuplicateOverlap = 0.6;

Search describe(const Frame& frame, const Box& face, Illumination illumination) {
  return {&frame, confine(window_around(face), frame.size()), 0, illumination};
}

}  // namespace

std::string_view reason_word(EndReason reason) {
  switch (reason) {
    case EndReason::kLost:
      return "lost";
    case EndReason::kLeftFrame:
      return "left_frame";
    case EndReason::kDuplicate:
      return "duplicate";
    case EndReason::kResized:
      return "resized";
    case EndReason::kCameraOffline:
      return "camera_offline";
    case EndReason::kEndOfStream:
      return "end_of_stream";
    case EndReason::kShutdown:
      break;
  }
  return "shutdown";
}

Tracker::Tracker(const TrackerSettings& settings) : settings_(settings) {}

Tracker::Tracker(const TrackerSettings& settings, std::vector<TrackedFace> given)
    : settings_(settings), follows_given_(true), given_(std::move(given)) {}

void Tracker::plan(const TrackerInput& input, std::vector<Search>& searches) {
  const Frame& frame = *input.frame;
  if (frame.size() != frame_size_ && !follows_given_) {
    ended_by_resize_ = end_all(EndReason::kResized);
  }
  frame_size_ = frame.size();
  for (const Track& track : tracks_) {
    searches.push_back(track.search(frame, input.time, settings_.illumination));
  }
  for (const TrackedFace& face : given_) {
    searches.push_back(describe(frame, face.box, settings_.illumination));
  }
  if (input.detections) {
    for (const Detection& detection : *input.detections) {
      searches.push_back(describe(frame, detection.box, settings_.illumination));
    }
  }
}

TrackUpdate Tracker::apply(const TrackerInput& input, std::span<const Match> matches) {
  TrackUpdate update{.ended = std::exchange(ended_by_resize_, {})};
  auto match = matches.begin();
  for (Track& track : tracks_) {
    track.follow(*match++, input.time);
  }
  for (const TrackedFace& face : std::exchange(given_, {})) {
    tracks_.emplace_back(*match++, input.time).start(face.id, input.time);
    update.started.push_back(face);
  }
  if (input.detections && update.started.empty()) {
    absorb(*input.detections, {match, matches.end()}, input.time);
  }

  for (auto track = tracks_.begin(); track != tracks_.end();) {
    if (const std::optional<EndReason> reason = reason_to_end(*track, input.time)) {
      if (track->id() != 0) {
        update.ended.push_back(ending(*track, *reason));
      }
      track = tracks_.erase(track);
      continue;
    }
    if (track->id() == 0 && track->detections() >= kDetectionsToStart) {
      track->start(++last_id_, input.time);
      update.started.push_back({track->id(), reported_box(*track)});
    }
    if (track->id() != 0 && (!track->is_lost() || follows_given_)) {
      update.visible.push_back({track->id(), reported_box(*track)});
    }
    ++track;
  }
  std::ranges::sort(update.visible, {}, &TrackedFace::id);
  std::ranges::sort(update.ended, {}, [](const EndedTrack& ended) { return ended.face.id; });
  return update;
}

void Tracker::absorb(std::span<const Detection> detections, std::span<const Match> looks,
                     double time) {
  std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
  std::vector<bool> on_a_track(detections.size());
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    tracks_[track].missed_by_scan();
    for (std::size_t detection = 0; detection < detections.size(); ++detection) {
      const double shared = overlap(tracks_[track].box(), detections[detection].box);
      if (shared >= kSameFaceOverlap) {
        pairs.emplace_back(-shared, track, detection);
        on_a_track[detection] = true;
      }
    }
  }
  std::ranges::sort(pairs);
  std::vector<bool> taken(detections.size());
  for (const auto& [cost, track, detection] : pairs) {
    if (!taken[detection] && tracks_[track].missed_scans() > 0) {
      tracks_[track].detected(looks[detection], time);
      taken[detection] = true;
    }
  }
  for (std::size_t detection = 0; detection < detections.size(); ++detection) {
    if (!on_a_track[detection] && !follows_given_) {
      tracks_.emplace_back(looks[detection], time);
    }
  }
}

std::optional<EndReason> Tracker::reason_to_end(const Track& track, double time) const {
  if (follows_given_) {
    return std::nullopt;
  }
  if (2 * clip(track.box(), frame_size_).area() < track.box().area()) {
    return EndReason::kLeftFrame;
  }
  const bool unconfirmed = track.id() == 0 ? track.missed_scans() >= kMissesToDropTentative
                                           : track.missed_scans() >= kUndetectedScans &&
                                                 time - track.detected_at() > kUndetectedSeconds;
  if (unconfirmed || time - track.seen_at() > settings_.lost_timeout) {
    return EndReason::kLost;
  }
  for (const Track* older = tracks_.data(); older != &track; ++older) {
    if (!older->is_lost() && overlap(older->box(), track.box()) > kDuplicateOverlap) {
      return EndReason::kDuplicate;
    }
  }
  return std::nullopt;
}

Box Tracker::reported_box(const Track& track) const {
  return follows_given_ ? track.box() : clip(track.box(), frame_size_);
}

EndedTrack Tracker::ending(const Track& track, EndReason reason) const {
  return {{track.id(), reported_box(track)}, reason, track.seen_at() - track.started_at()};
}

std::vector<EndedTrack> Tracker::end_all(EndReason reason) {
  std::vector<EndedTrack> ended;
  for (const Track& track : std::exchange(tracks_, {})) {
    if (track.id() != 0) {
      ended.push_back(ending(track, reason));
    }
  }
  std::ranges::sort(ended, {}, [](const EndedTrack& track) { return track.face.id; });
  return ended;
}

}  // namespace facetrackd
