#pragma once

#include "tracking/face_template.h"

namespace facetrackd {

/// One face: where it is, what it looks like, and how sure we are of it. Times are in seconds.
class Track {
 public:
  Track(const Match& first, double time);

  /// Where to look in the frame at `time`.
  Search search(const Frame& frame, double time, Illumination illumination) const;

  /// Takes that search's result.
  void follow(const Match& match, double time);

  /// Takes a detection of this face; `look` describes its box.
  void detected(const Match& look, double time);
  void missed_by_scan() { ++missed_scans_; }

  /// Gives a tentative track its id.
  void start(int id, double time);

  int id() const { return id_; }  ///< 0 while tentative
  Box box() const { return face_in(window_); }
  const Appearance& appearance() const { return template_.target(); }
  bool is_lost() const { return seen_at_ < followed_at_; }
  int detections() const { return detections_; }
  int missed_scans() const { return missed_scans_; }
  double started_at() const { return started_at_; }
  double seen_at() const { return seen_at_; }
  double detected_at() const { return detected_at_; }

 private:
  int id_ = 0;
  Window window_;
  double velocity_x_ = 0;  ///< in the window's units a second
  double velocity_y_ = 0;
  FaceTemplate template_;
  int detections_ = 1;
  int missed_scans_ = 0;  ///< in a row
  double started_at_;
  double followed_at_;
  double seen_at_;
  double detected_at_;
};

}  // namespace facetrackd
