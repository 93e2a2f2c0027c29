#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "detection/frame.h"
#include "tracking/tracker_settings.h"
#include "tracking/window.h"

namespace facetrackd {

/// Shading, and edges across and down.
inline constexpr int kChannels = 3;

/// A window with its lighting taken out: each channel's cells, row by row.
using Appearance = std::array<std::int8_t, kChannels * kWindowCells>;

/// The farthest that one search reaches, in cells.
inline constexpr int kMaxSearchRadius = 16;

struct Search {
  const Frame* frame = nullptr;
  Window start;    ///< as `confine` leaves it
  int radius = 0;  ///< an even number of cells; 0 only describes the start window
  Illumination illumination = Illumination::kFit;
  Appearance target{};
};

struct Match {
  Window window;
  int cost = 0;  ///< the weighted SAD between `appearance` and the target
  Appearance appearance{};

  bool operator==(const Match&) const = default;
};

/// Finds the window most like each target. It keeps nothing between calls, so one batch may mix the
/// faces of any frames of any cameras. For one thread at a time.
class Matcher {
 public:
  virtual ~Matcher() = default;

  /// One match for each search, in order.
  virtual std::vector<Match> match(std::span<const Search> searches) = 0;
};

}  // namespace facetrackd
