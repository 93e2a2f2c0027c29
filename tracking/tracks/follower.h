#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tracking/matching/search_planner.h"
#include "tracking/tracks/face_template.h"

namespace facetrackd {

/// A match that could be the face.
struct Sighting {
  const Match* match = nullptr;
  double unlikeness = 0;
  double doubt = 0;  ///< with the distance counted in; the least is the likeliest
};

/// Follows one face from frame to frame, and knows how sure it is. Times are in seconds.
class Follower {
 public:
  /// `span` is a window's side over its face's.
  Follower(const Match& first, double time, const TrackerSettings& settings, double span);

  /// Moves on to the frame at `time`, and appends the searches for the face in it.
  /// It looks further afield when unsure, if `may_widen`.
  void plan(const Frame& frame, double time, const SearchPlanner& planner, bool may_widen,
            std::vector<Search>& searches);

  /// Lists those of the searches' matches that could be the face, the likeliest first.
  /// A lost face must look more like itself to be found again, unless any guess beats none.
  void list_sightings(std::span<const Match> matches, bool guesses,
                      std::vector<Sighting>& found) const;

  /// One of these two ends each frame's search.
  void follow(const Sighting& sighting, bool may_resize);
  void lose();

  /// Moves those shares of the way to a look at the face's detection, and learns a little of it.
  void correct(const Match& look, double place_share, double size_share);

  /// Starts again from such a look, when the match was wrong or there was none.
  void jump_to(const Match& look, double size_share);

  /// A lost face is next searched for there.
  void expect_at(const Window& window);

  /// A fixture is not searched for elsewhere, and its template is not updated.
  void set_fixture(bool is_fixture) { is_fixture_ = is_fixture; }

  const Window& window() const { return window_; }
  const Box& face() const { return face_; }
  bool is_lost() const { return is_lost_; }
  bool is_sure() const;
  double span() const { return span_; }
  bool adapts() const { return adapts_; }
  double unlikeness() const { return unlikeness_; }
  double unlikeness_of(const Match& look) const { return template_.unlikeness_of(look.appearance); }
  Box face_in(const Window& window) const { return facetrackd::face_in(window, span_); }

  /// From one window to another, in widths of the face.
  double faces_apart(const Window& from, const Window& to) const;

 private:
  void move_to(const Window& window);
  double unseen_for() const { return is_lost_ ? now_ - seen_at_ : 0; }

  bool adapts_;
  double span_;
  FaceTemplate template_;
  Window window_;
  Box face_;  ///< in that window; kept, since every pair of tracks compares theirs
  Window expected_;
  double velocity_x_ = 0;  ///< in the window's units a second
  double velocity_y_ = 0;
  double unlikeness_ = 0;  ///< of the last match
  double usual_unlikeness_ = 0.5;
  double now_;
  double step_ = 0;  ///< since the frame before
  double seen_at_;
  bool is_lost_ = false;
  bool is_fixture_ = false;
};

}  // namespace facetrackd
