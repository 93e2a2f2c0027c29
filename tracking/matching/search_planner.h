#pragma once

#include <memory>
#include <vector>

#include "detection/cascade/window_scorer.h"
#include "tracking/matching/matcher.h"
#include "tracking/tracker_settings.h"

namespace facetrackd {

/// The cascade that judges windows for TrackerSettings::gates.
struct Gate {
  std::shared_ptr<const WindowScorer> scorer;
  int stages = 0;  ///< that the cascade has
};

/// How many times wider than the face its window is.
constexpr double window_span(Features features) {
  return features == Features::kEdges ? 1.4 : 1;
}

/// Turns "find this face near here" into the searches that the settings call for: one for each
/// scale and light mode, over the windows that the gate lets through.
class SearchPlanner {
 public:
  /// Throws std::invalid_argument for settings that cannot work together.
  SearchPlanner(const TrackerSettings& settings, const Gate& gate);

  /// Appends nothing if the gate shuts out every window. The searches point to `target`.
  void seek(const Frame& frame, const Window& start, const Appearance& target,
            std::vector<Search>& searches) const;

  /// A search that only describes the window.
  Search look_at(const Frame& frame, const Window& window) const;

 private:
  /// False if it barred them all.
  bool bar_unlikely_windows(Search& search) const;

  Features features_;
  Illumination illumination_;
  std::vector<double> scales_;
  std::vector<Relighting> lights_;  ///< the first changes nothing
  std::shared_ptr<const WindowScorer> scorer_;
  WindowScore threshold_;
};

}  // namespace facetrackd
