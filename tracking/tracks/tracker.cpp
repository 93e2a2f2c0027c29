#include "tracking/tracks/tracker.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "detection/stretch.h"
#include "tracking/tracks/assignment.h"

namespace facetrackd {
namespace {

/// Two boxes are on one face if this much of the smaller one is covered.
constexpr double kSameFaceShare = 0.6;
/// Two detections are of one face if they overlap this much.
constexpr double kSameDetection = 0.3;
/// One that is less sure by this much, and mostly inside the other, is a part of it.
constexpr double kPartConfidenceGap = 0.1;
/// A network's box is tight around the face, and matching needs the head to follow a turn.
constexpr double kHeadOverFace = 1.3;
/// A head hides this much around its face on each side, in widths of the face.
constexpr double kHeadMargin = 0.3;
/// A face is crowded if such a head covers this share of it.
constexpr double kCrowdedShare = 0.2;
constexpr double kPlainUnlikeness = 0.5;
/// With its centre this near the edge, in sizes of the face, there is too little left to follow.
constexpr double kLeastRoom = 0.2;
constexpr double kEdgeUnlikeness = 0.6;

constexpr int kNoTrack = -1;

bool is_same_face(const Box& a, const Box& b) {
  return covered_share(a, b) > kSameFaceShare;
}

/// What is left of a face at the edge is easily mistaken for the background, once it has gone.
bool is_credible_at_edge(const Sighting& sighting, double room) {
  return room >= 0.5 || (room >= kLeastRoom && sighting.unlikeness <= kEdgeUnlikeness);
}

Box head_around(const Box& face) {
  return grown(face, static_cast<int>(kHeadMargin * face.width));
}

int id_of(const EndedTrack& ended) {
  return ended.face.id;
}

}  // namespace

Tracker::Tracker(const TrackerSettings& settings, const std::shared_ptr<const Detector>& detector,
                 const Gate& gate, std::vector<TrackedFace> given)
    : settings_(settings),
      checker_(detector, detector ? detector->checker() : nullptr),
      planner_(settings, gate),
      follows_given_(!given.empty()),
      span_(
          window_span(settings.features) *
          (checker_ && settings.adapts && !settings.gates && !follows_given_ ? kHeadOverFace : 1)),
      given_(std::move(given)) {}

void Tracker::rescale_given(Size from, Size to) {
  for (TrackedFace& face : given_) {
    face.box = rescaled(face.box, from, to);
  }
}

bool Tracker::is_masked(const Box& face) const {
  return std::ranges::any_of(settings_.masks, [&](const Polygon& mask) {
    return mask.contains(centre_of(face, frame_size_));
  });
}

void Tracker::plan_searches(const TrackerInput& input, std::vector<Search>& searches) {
  frame_ = input.frame;
  if (frame_->size() != frame_size_ && !follows_given_) {
    update_.ended = end_all(EndReason::kResized);
  }
  frame_size_ = frame_->size();
  time_ = input.time;
  overload_ = input.overload;
  is_scanned_ = input.detections.has_value();
  detections_.clear();
  if (input.detections) {
    detections_ = *input.detections;
  }
  std::erase_if(detections_, [&](const Detection& found) { return is_masked(found.box); });
  update_.is_overcrowded = detections_.size() > kMaxFaces;
  if (update_.is_overcrowded) {
    std::ranges::stable_sort(detections_, std::greater(), &Detection::confidence);
    detections_.resize(kMaxFaces);
  }
  faces_.assign(detections_.size(), {.is_scanned = true});

  for (const TrackedFace& face : given_) {
    searches.push_back(planner_.look_at(*frame_, window_around(face.box, span_)));
  }
  for (Track& track : tracks_) {
    track.plan_searches(*frame_, time_, planner_, searches);
  }
  if (watches_scene()) {
    searches.push_back(SceneCutDetector::look(*frame_));
  }
}

void Tracker::plan_checks(std::span<const Match>& matches, std::vector<Check>& checks) {
  const std::span<const Match> given_looks = take_front(matches, given_.size());
  for (Track& track : tracks_) {
    track.receive_matches(matches);
  }
  is_scene_in_doubt_ = false;
  if (watches_scene()) {
    judge_scene(take_front(matches, 1).front());
  }
  share_sightings();
  start_given(given_looks);
  const std::size_t before = checks.size();
  if (checker_ && !is_scene_in_doubt_) {
    for (Track& track : tracks_) {
      track.plan_checks(*frame_, overload_, checks);
    }
  }
  check_count_ = checks.size() - before;
}

void Tracker::plan_looks(std::span<const Detections>& checked, std::vector<Search>& searches) {
  for (const Detections& near_one_track : take_front(checked, check_count_)) {
    for (const Detection& found : near_one_track) {
      add_checked(found);
    }
  }
  std::vector<Window> windows;
  windows.reserve(detections_.size());
  for (const Detection& found : detections_) {
    windows.push_back(window_around(found.box, span_));
    searches.push_back(planner_.look_at(*frame_, windows.back()));
    searches.push_back(FaceMemory::look(*frame_, found.box));
  }
  for (const Track& track : tracks_) {
    track.plan_looks(*frame_, planner_, windows, searches);
  }
}

TrackUpdate Tracker::apply(std::span<const Match>& looks) {
  for (int index = 0; index < std::ssize(faces_); ++index) {
    DetectedFace& face = faces_[index];
    face.index = index;
    face.look = take_front(looks, 1).data();
    face.core = take_front(looks, 1).data();
    face.confidence = detections_[index].confidence;
    face.frontality = frontality(detections_[index]);
  }
  for (Track& track : tracks_) {
    track.receive_looks(looks, faces_.size());
  }
  if (!is_scene_in_doubt_) {
    share_detections(faces_);
  }
  review(update_);
  list_possible_faces(update_.possible);
  return std::exchange(update_, {});
}

/// Neighbouring checks and a scan may all find one face. The surest detection stands for it.
void Tracker::add_checked(const Detection& found) {
  if (is_masked(found.box)) {
    return;
  }
  const auto same = std::ranges::find_if(detections_, [&](const Detection& other) {
    const bool is_part = found.confidence < other.confidence - kPartConfidenceGap &&
                         is_same_face(other.box, found.box);
    return is_part || overlap(other.box, found.box) > kSameDetection;
  });
  if (same == detections_.end()) {
    detections_.push_back(found);
    faces_.push_back({.is_checked = true});
    return;
  }
  faces_[same - detections_.begin()].is_checked = true;
  if (found.confidence > same->confidence) {
    *same = found;
  }
}

void Tracker::judge_scene(const Match& look) {
  const bool sees_known_face = std::ranges::any_of(tracks_, [](const Track& track) {
    return !track.sightings().empty() && track.sightings().front().unlikeness < kPlainUnlikeness;
  });
  const auto verdict = scene_.observe(look.appearance, time_, sees_known_face);
  is_scene_in_doubt_ = verdict == SceneCutDetector::Verdict::kInDoubt;
  if (verdict == SceneCutDetector::Verdict::kCut) {
    update_.ended = end_all(EndReason::kSceneCut);
  }
}

void Tracker::start_given(std::span<const Match> looks) {
  for (const TrackedFace& face : std::exchange(given_, {})) {
    tracks_.emplace_back(face.id, take_front(looks, 1).front(), time_, settings_, span_);
    update_.started.push_back(face);
  }
}

/// Each track takes its likeliest sighting that no track with a better claim has taken.
void Tracker::share_sightings() {
  std::vector<Track*> claimants;
  claimants.reserve(tracks_.size());
  for (Track& track : tracks_) {
    claimants.push_back(&track);
  }
  std::ranges::stable_sort(claimants, {}, [](const Track* track) {
    return std::tuple(!track->is_in_sight(), track->id() == 0,
                      track->sightings().empty() ? 0 : track->sightings().front().doubt);
  });
  std::vector<Box> taken;
  taken.reserve(tracks_.size());
  for (Track* track : claimants) {
    const auto free = std::ranges::find_if(track->sightings(), [&](const Sighting& sighting) {
      const Box face = face_in(sighting.match->window, span_);
      return (follows_given_ || is_credible_at_edge(sighting, room_to_edge(face, frame_size_))) &&
             std::ranges::none_of(taken,
                                  [&](const Box& other) { return is_same_face(face, other); });
    });
    if (is_scene_in_doubt_ || free == track->sightings().end()) {
      track->lose();
    } else {
      track->follow(*free);
      taken.push_back(track->follower().face());
    }
  }
}

/// For each face, the index of the track that takes it, or kNoTrack.
std::vector<int> Tracker::pair_up(std::span<const DetectedFace> faces) const {
  std::vector<Pairing> reached;
  reached.reserve(faces.size());
  std::vector<int> suitors(faces.size());
  for (int track = 0; track < std::ssize(tracks_); ++track) {
    for (const DetectedFace& face : faces) {
      if (tracks_[track].reaches(face)) {
        reached.push_back({track, face.index});
        ++suitors[face.index];
      }
    }
  }
  std::vector<int> adopters(faces.size(), kNoTrack);
  std::vector<Pairing> options;
  for (const auto [track, index, unknown_gain] : reached) {
    // Most pairs have no rival, and then their worth does not matter.
    if (suitors[index] == 1 &&
        std::ranges::equal_range(reached, track, {}, &Pairing::row).size() == 1) {
      adopters[index] = tracks_[track].recognises(faces[index]) ? track : kNoTrack;
    } else if (const std::optional<double> gain = tracks_[track].affinity(faces[index])) {
      options.push_back({track, index, *gain});
    }
  }
  for (const Pairing& pair : assign(options)) {
    adopters[pair.column] = pair.row;
  }
  return adopters;
}

void Tracker::share_detections(std::span<const DetectedFace> faces) {
  const std::vector<int> adopters = pair_up(faces);
  for (const DetectedFace& face : faces) {
    if (adopters[face.index] != kNoTrack) {
      tracks_[adopters[face.index]].adopt(face);
    }
  }
  for (const int adopter : adopters) {
    if (adopter != kNoTrack) {
      keep_apart(tracks_[adopter]);
    }
  }

  for (const DetectedFace& face : faces) {
    const auto is_there = [&](const Track& track) {
      return track.is_in_sight() &&
             is_same_face(track.follower().face(), detections_[face.index].box);
    };
    if (follows_given_ || !face.is_scanned || adopters[face.index] != kNoTrack ||
        std::ranges::any_of(tracks_, is_there)) {
      continue;
    }
    if (tracks_.size() >= kMaxFaces) {
      update_.is_overcrowded = true;
    } else {
      keep_apart(tracks_.emplace_back(face, ++last_serial_, time_, settings_, span_));
    }
  }
}

/// A detection may have drawn its track onto another. The other gives way, unless only it has an
/// id, or it has a detection of its own beside this one.
void Tracker::keep_apart(Track& detected) {
  for (Track& other : tracks_) {
    const Box face = detected.follower().face();
    const Box others = other.follower().face();
    const bool is_shared =
        other.is_detected() ? overlap(face, others) >= 0.5 : is_same_face(face, others);
    if (&other != &detected && !detected.follower().is_lost() && is_shared) {
      (detected.id() == 0 && other.id() != 0 && other.is_in_sight() ? detected : other).lose();
    }
  }
}

bool Tracker::is_crowded(const Track& track) const {
  const Box own = track.follower().face();
  return std::ranges::any_of(tracks_, [&](const Track& other) {
    return &other != &track && other.id() != 0 && other.is_in_sight() &&
           covered_share(own, head_around(other.follower().face())) > kCrowdedShare;
  });
}

void Tracker::review(TrackUpdate& update) {
  update.visible.reserve(tracks_.size());
  for (auto track = tracks_.begin(); track != tracks_.end();) {
    track->judge_sight(is_scanned_ && !is_scene_in_doubt_, is_crowded(*track), frame_size_);
    if (const auto reason = track->reason_to_end(frame_size_, settings_)) {
      if (track->id() != 0) {
        update.ended.push_back(track->ending(frame_size_, *reason));
      }
      track = tracks_.erase(track);
      continue;
    }
    const bool static_changed = !follows_given_ && track->judge_stillness(settings_.static_after);
    if (track->is_confirmed(settings_)) {
      std::ranges::copy(track->start(++last_id_), std::back_inserter(update.earlier));
      update.started.push_back(track->report(frame_size_));
    } else if (static_changed && track->id() != 0) {
      update.static_changed.push_back(track->report(frame_size_));
    }
    if (track->id() != 0 && (track->is_in_sight() || follows_given_)) {
      update.visible.push_back(track->report(frame_size_));
    }
    ++track;
  }
  if (tracks_.empty()) {
    scene_.forget();
  }
  std::ranges::sort(update.visible, {}, &TrackedFace::id);
  std::ranges::sort(update.static_changed, {}, &TrackedFace::id);
  std::ranges::sort(update.ended, {}, id_of);
}

void Tracker::list_possible_faces(std::vector<PossibleFace>& faces) const {
  faces.reserve(tracks_.size());
  for (const Track& track : tracks_) {
    faces.push_back(track.possible_face());
  }
  for (const Detection& found : detections_) {
    const auto is_on_it = [&](const PossibleFace& face) {
      return overlap(face.box, found.box) > kSameFaceShare;
    };
    if (std::ranges::none_of(faces, is_on_it)) {
      faces.push_back({found.box});
    }
  }
}

std::vector<EndedTrack> Tracker::end_all(EndReason reason) {
  std::vector<EndedTrack> ended;
  for (const Track& track : std::exchange(tracks_, {})) {
    if (track.id() != 0) {
      ended.push_back(track.ending(frame_size_, reason));
    }
  }
  scene_.forget();
  std::ranges::sort(ended, {}, id_of);
  return ended;
}

}  // namespace facetrackd
