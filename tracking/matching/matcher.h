#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "detection/frame.h"
#include "tracking/matching/window.h"

namespace facetrackd {

/// What is compared.
enum class Features {
  kEdges,  ///< shading and edges of the face and a margin, with their contrast normalised
  kGrey,   ///< the face's own grey levels
};

enum class Illumination {
  kOff,    ///< compare windows under the light they were seen in
  kFit,    ///< remove each window's own Legendre fit first; needs Features::kEdges
  kModes,  ///< try each window as it is, and relit by each of a few modes
};

/// Shading, and edges across and down. Features::kGrey leaves the last two at 0.
inline constexpr int kChannels = 3;

/// A window as it is compared: each channel's cells, row by row.
using Appearance = std::array<std::int8_t, kChannels * kWindowCells>;

/// The farthest that one search reaches, in cells.
inline constexpr int kMaxSearchRadius = 16;

/// A light mode over a window and a rim of one cell. A cell's gain is across[x] + down[y].
struct Relighting {
  static constexpr int kUnchanged = 1 << 10;

  std::array<std::int16_t, kWindowSide + 2> across{};
  std::array<std::int16_t, kWindowSide + 2> down{};
};

/// A set of the windows that a search tries first, by their index in its coarse grid.
class WindowSet {
 public:
  constexpr void add(int index) { words_[index / 32] |= 1U << (index % 32); }
  constexpr bool has(int index) const { return ((words_[index / 32] >> (index % 32)) & 1U) != 0; }

 private:
  std::array<std::uint32_t, (kMaxSearchRadius + 1) * (kMaxSearchRadius + 1) / 32 + 1> words_{};
};

struct Search {
  const Frame* frame = nullptr;
  Window start;    ///< as `confine` leaves it
  int radius = 0;  ///< an even number of cells; 0 only describes the start window
  Features features = Features::kEdges;
  Illumination illumination = Illumination::kFit;
  bool refines_size = true;
  Relighting relighting;  ///< for Illumination::kModes
  WindowSet barred;       ///< never all of them
  /// It must last until the search is done. Null stands for a blank one.
  const Appearance* target = nullptr;

  const Appearance& target_or_blank() const {
    static constexpr Appearance kBlank{};
    return target != nullptr ? *target : kBlank;
  }
};

struct Match {
  Window window;
  int cost = 0;  ///< the weighted SAD between `appearance` and the target
  Appearance appearance{};

  bool operator==(const Match&) const = default;
};

/// Finds the window most like each target. No call depends on an earlier one, so one batch may mix
/// the faces of any frames of any cameras. For one thread at a time.
class Matcher {
 public:
  virtual ~Matcher() = default;

  /// One match for each search, in order. They are the matcher's own, and last until its next call.
  virtual std::span<const Match> match_in_place(std::span<const Search> searches) = 0;

  /// A copy of those.
  std::vector<Match> match(std::span<const Search> searches) {
    const std::span<const Match> matches = match_in_place(searches);
    return {matches.begin(), matches.end()};
  }
};

}  // namespace facetrackd
