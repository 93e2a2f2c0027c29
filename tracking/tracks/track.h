#pragma once

#include <optional>

#include "detection/detector.h"
#include "tracking/track_update.h"
#include "tracking/tracks/evidence.h"
#include "tracking/tracks/face_memory.h"
#include "tracking/tracks/follower.h"
#include "tracking/tracks/framing.h"
#include "tracking/tracks/motion.h"
#include "tracking/tracks/shape_change_detector.h"
#include "tracking/tracks/stillness_detector.h"

namespace facetrackd {

/// The life of one track: whether it is a face at all, in sight, a fixture, or over. Its methods
/// are in the order in which a frame calls them. Times are in seconds.
class Track {
 public:
  /// A tentative one, from a detection. `span` is a window's side over its face's.
  Track(const DetectedFace& face, std::int64_t serial, double time, const TrackerSettings& settings,
        double span);

  /// One that follows someone else's box, and never ends by itself.
  Track(int id, const Match& look, double time, const TrackerSettings& settings, double span);

  /// Moves on to the frame at `time`, and appends the searches for the face in it.
  void plan_searches(const Frame& frame, double time, const SearchPlanner& planner,
                     std::vector<Search>& searches);

  /// Takes the matches of those searches off the front. They must last until the checks are
  /// planned.
  void receive_matches(std::span<const Match>& matches);

  /// Where the face could be in this frame, the likeliest first.
  const std::vector<Sighting>& sightings() const { return sightings_; }
  void follow(const Sighting& sighting);
  void lose() { follower_.lose(); }

  /// Appends the places where the detector should look for the face, if that is due.
  void plan_checks(const Frame& frame, double overload, std::vector<Check>& checks);

  /// Appends what it needs described of this frame's `detections`, which are windows around them.
  void plan_looks(const Frame& frame, const SearchPlanner& planner,
                  std::span<const Window> detections, std::vector<Search>& searches) const;
  void receive_looks(std::span<const Match>& looks, std::size_t detections);

  // These four are in track_detections.cpp.

  /// Whether the detection's place, size and confidence allow it to be this face.
  bool reaches(const DetectedFace& face) const;
  /// What it is worth to take such a detection for this face; nothing if it looks too strange.
  std::optional<double> affinity(const DetectedFace& face) const;
  /// Whether it has an affinity, which is mostly known without reading the face's memory.
  bool recognises(const DetectedFace& face) const;
  void adopt(const DetectedFace& face);

  /// Notes a miss if the detector looked in vain, and judges whether the face is still in sight.
  /// It `is_crowded` if another's head is at its place.
  void judge_sight(bool is_scanned, bool is_crowded, Size frame);

  std::optional<EndReason> reason_to_end(Size frame, const TrackerSettings& settings) const;

  /// Returns whether the track became static, or stopped being so.
  bool judge_stillness(double static_after);

  bool is_confirmed(const TrackerSettings& settings) const;
  /// Returns where the face was detected before this frame.
  std::vector<EarlierPlace> start(int id);

  int id() const { return id_; }  ///< 0 while tentative
  const Follower& follower() const { return follower_; }
  bool is_detected() const { return confidence_ > 0; }  ///< in this frame
  bool is_in_sight() const { return is_in_sight_ && !follower_.is_lost(); }
  TrackedFace report(Size frame) const;
  PossibleFace possible_face() const;
  EndedTrack ending(Size frame, EndReason reason) const;

 private:
  bool is_check_due(double overload) const;
  bool should_give_up() const;
  Window spot() const;

  const Match& own_look(const DetectedFace& face) const;
  bool has_left() const { return is_leaving_ && is_given_up_ && !is_given_; }
  /// These two are 1 at the limit of reach.
  double distance_from_match(const Window& detected) const;
  double distance_to(const Window& detected) const;
  bool contradicts_match(const Window& detected) const;
  /// Whether matching led there.
  bool is_followed_to(const Window& detected) const;
  double size_ratio_to(const Window& detected) const;
  double strangeness_to_template(const Match& look) const;
  /// How unlike the face a detection may look.
  double most_strangeness(const Window& detected) const;
  void correct_by(const DetectedFace& face, bool is_weak);
  void correct_given_by(const DetectedFace& face, bool is_weak);

  int id_ = 0;
  std::int64_t serial_;  ///< which a tentative one has too
  bool is_given_ = false;
  bool is_static_ = false;
  bool is_in_sight_ = true;
  bool is_given_up_ = false;  ///< it is still matched, but only a detection brings it back in sight
  bool is_leaving_ = false;   ///< when last detected, it was about to pass the picture's edge
  /// When the detector lost it, it went behind another, moved fast or turned away.
  bool is_excused_ = false;
  bool is_crowded_ = false;
  bool has_moved_ = false;
  Follower follower_;
  Motion motion_;
  Evidence evidence_;
  FaceMemory memory_;
  StillnessDetector stillness_;
  std::optional<ShapeChangeDetector> shape_;  ///< while it is tentative under a `confirm_score`
  std::optional<Framing> framing_;            ///< of a given box, once its face has been detected
  std::vector<EarlierPlace> earlier_;         ///< while tentative
  double frontality_ = 1;
  double now_;
  double started_at_;
  double checked_at_;
  double framed_at_ = 0;
  double seen_at_;
  Box seen_in_;

  // Of the current frame:
  double confidence_ = 0;
  std::size_t search_count_ = 0;
  /// They point to matches, which last only until the matcher's next call.
  std::vector<Sighting> sightings_;
  std::span<const Match> framed_looks_;
  bool watches_shape_ = false;
  bool is_checked_ = false;
  bool is_unchanged_ = true;
};

/// The distance from the box's centre to the frame's nearest edge, in sizes of the box.
double room_to_edge(const Box& box, Size frame);

/// Takes the first `count` off the front.
template <typename Item>
std::span<const Item> take_front(std::span<const Item>& items, std::size_t count) {
  const std::span<const Item> front = items.first(count);
  items = items.subspan(count);
  return front;
}

}  // namespace facetrackd
