#pragma once

#include <optional>
#include <span>
#include <vector>

#include "detection/detector.h"
#include "tracking/scene/scene_cut_detector.h"
#include "tracking/tracks/track.h"

namespace facetrackd {

struct TrackerInput {
  const Frame* frame = nullptr;
  double time = 0;                                   ///< seconds, increasing
  std::optional<std::vector<Detection>> detections;  ///< if this frame was scanned
  double overload = 1;  ///< scans are this many times rarer than they should be, so checks are too
};

/// Shares one camera's faces out among its tracks. Each frame takes four steps, so that the work
/// between them can be done for many cameras at once. track_batch() takes them.
class Tracker {
 public:
  /// Of one scan's detections the best so many count, and so many tracks can live at once.
  static constexpr std::size_t kMaxFaces = 1000;

  /// With `given`, it follows only those faces of the first frame, and reports them in every frame
  /// whatever happens.
  explicit Tracker(const TrackerSettings& settings,
                   const std::shared_ptr<const Detector>& detector = {}, const Gate& gate = {},
                   std::vector<TrackedFace> given = {});

  /// What answers the checks; null if it plans none.
  const Detector* checker() const { return checker_.get(); }

  /// Then a frame without detections changes nothing.
  bool is_idle() const { return tracks_.empty() && given_.empty(); }

  /// Before the first frame, if the given boxes are of another size of it.
  void rescale_given(Size from, Size to);

  // Each step appends its requests, and takes the answers to the last one's off the front.
  void plan_searches(const TrackerInput& input, std::vector<Search>& searches);
  void plan_checks(std::span<const Match>& matches, std::vector<Check>& checks);
  void plan_looks(std::span<const Detections>& checked, std::vector<Search>& searches);
  TrackUpdate apply(std::span<const Match>& looks);

  std::vector<EndedTrack> end_all(EndReason reason);

  /// So that a camera's next tracker can count on from here.
  int last_id() const { return last_id_; }
  void count_on_from(int last_id) { last_id_ = last_id; }

 private:
  bool watches_scene() const { return !follows_given_ && !tracks_.empty(); }
  bool is_masked(const Box& face) const;
  void judge_scene(const Match& look);
  void add_checked(const Detection& found);
  void share_sightings();
  std::vector<int> pair_up(std::span<const DetectedFace> faces) const;
  void share_detections(std::span<const DetectedFace> faces);
  void keep_apart(Track& detected);
  void start_given(std::span<const Match> looks);
  bool is_crowded(const Track& track) const;
  void review(TrackUpdate& update);
  void list_possible_faces(std::vector<PossibleFace>& faces) const;

  TrackerSettings settings_;
  std::shared_ptr<const Detector> checker_;
  SearchPlanner planner_;
  bool follows_given_;
  double span_;
  std::vector<TrackedFace> given_;  ///< until the first frame
  std::vector<Track> tracks_;       ///< oldest first
  SceneCutDetector scene_;
  int last_id_ = 0;
  std::int64_t last_serial_ = 0;

  // Of the current frame:
  const Frame* frame_ = nullptr;
  Size frame_size_;
  double time_ = 0;
  double overload_ = 1;
  bool is_scanned_ = false;
  bool is_scene_in_doubt_ = false;
  std::size_t check_count_ = 0;
  Detections detections_;            ///< outside the masks
  std::vector<DetectedFace> faces_;  ///< one for each of those
  TrackUpdate update_;
};

}  // namespace facetrackd
