#pragma once

#include <array>
#include <cstdint>

#include "tracking/matching/cell_sampler.h"
#include "tracking/matching/window_cost.h"

namespace facetrackd::matching {

/// ReferencePatch in SIMD.
class SimdPatch {
 public:
  void sample(const Search& search, const Window& centre, int margin);

  void set_costs(int across, std::span<Candidate> windows) { compare(across, windows, nullptr); }
  Appearance describe(int across, int down);

 private:
  using Plane = std::array<std::int16_t, kMostPatchSide * kMostPatchSide + kMostOverrun>;
  using Strip = std::array<std::int16_t, kMostPatchSide * kWindowSide>;

  void compare(int across, std::span<Candidate> windows, std::int8_t* appearance);
  void compare_strips(int top, std::span<Candidate> windows, std::int8_t* appearance) const;
  int compare_plain(int left, int top, std::int8_t* appearance) const;
  void relight(int left, int top);
  void make_channels(const Plane& greys, int side);
  void cut_strips(int left, int side);

  const Search* search_ = nullptr;
  int side_ = 0;  ///< of the patch, its rim included
  Plane greys_{};
  Plane relit_{};
  std::array<Plane, kChannels> channels_{};
  /// One window's width of each channel, so that every window in it is one run of memory.
  alignas(64) std::array<Strip, kChannels> strips_{};
  int strips_left_ = -1;
};

}  // namespace facetrackd::matching
