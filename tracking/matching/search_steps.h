// The order in which a search tries windows. The host's matchers share it, and kernels follow it.
#pragma once

#include <algorithm>
#include <limits>

#include "tracking/matching/candidate.h"
#include "tracking/matching/match_arithmetic.h"

namespace facetrackd::matching {

/// `Patch` holds the cells around a window. It has `sample(search, centre, margin)`, and for
/// windows so many cells from that centre `set_costs(across, candidates)` and `describe(across,
/// down)`.
template <typename Patch>
class SearchSteps {
 public:
  SearchSteps(const Search& search, Patch& patch) : search_(search), patch_(patch) {}

  Match run() {
    if (search_.radius == 0) {
      try_alone(search_.start);
      return best_;
    }
    try_whole_cells();
    try_half_cells();
    const Window centre = best_.window;
    for (int index = 0; search_.refines_size && index < kSizeProbes; ++index) {
      try_alone(size_probe(centre, index));
    }
    return best_;
  }

 private:
  void try_window(const Window& centre, int across, int down) {
    Candidate window{down, best_.cost};
    patch_.set_costs(across, {&window, 1});
    if (window.cost < best_.cost) {
      best_ = {centre.moved_by_half_cells(2 * across, 2 * down), window.cost,
               patch_.describe(across, down)};
    }
  }

  void try_alone(const Window& window) {
    patch_.sample(search_, window, 0);
    try_window(window, 0, 0);
  }

  int best_in(const OffsetGrid& grid, const WindowSet& barred) {
    auto best = std::numeric_limits<std::uint64_t>::max();
    const auto try_rows = [&](int column, int first_row, int end_row) {
      const int x = grid.x(column);
      std::array<Candidate, kMostCandidates> windows;
      std::array<int, kMostCandidates> indexes{};
      std::size_t count = 0;
      for (int row = first_row; row < end_row; ++row) {
        if (const int index = row * grid.side() + column; !barred.has(index)) {
          const int y = grid.y(index);
          const auto limit = static_cast<int>(std::min<std::uint64_t>(
              (best >> 16) / distance_factor(x, y), std::numeric_limits<int>::max()));
          windows[count] = {y, limit};
          indexes[count++] = index;
        }
      }
      patch_.set_costs(x, std::span(windows).first(count));
      for (std::size_t tried = 0; tried < count; ++tried) {
        best = std::min(best, rank(windows[tried].cost, x, windows[tried].down, indexes[tried]));
      }
    };
    // Ranks never tie, so the order is free. The middle is likely to set a low limit, and whole
    // columns suit the SIMD patch.
    const int middle = grid.reach;
    try_rows(middle, middle, middle + 1);
    try_rows(middle, 0, middle);
    try_rows(middle, middle + 1, grid.side());
    for (int away = 1; away <= grid.reach; ++away) {
      try_rows(middle - away, 0, grid.side());
      try_rows(middle + away, 0, grid.side());
    }
    return index_in(best);
  }

  void try_whole_cells() {
    patch_.sample(search_, search_.start, search_.radius + 1);
    const OffsetGrid coarse = coarse_grid(search_.radius);
    const int near = best_in(coarse, search_.barred);
    const OffsetGrid fine = grid_around(coarse.x(near), coarse.y(near));
    const int best = best_in(fine, {});
    try_window(search_.start, fine.x(best), fine.y(best));
  }

  void try_half_cells() {
    const Window whole = best_.window;
    int sampled = -1;
    for (int index = 0; index < kHalfCellProbes; ++index) {
      const HalfCellProbe probe = half_cell_probe(index);
      const Window centre = half_cell_patch(whole, probe.patch);
      if (probe.patch != sampled) {
        patch_.sample(search_, centre, 1);
        sampled = probe.patch;
      }
      try_window(centre, probe.x, probe.y);
    }
  }

  const Search& search_;
  Patch& patch_;
  Match best_{.cost = std::numeric_limits<int>::max()};
};

/// A Matcher that takes those steps on the calling thread.
template <typename Patch>
class HostMatcher final : public Matcher {
 public:
  std::span<const Match> match_in_place(std::span<const Search> searches) override {
    matches_.clear();
    for (const Search& search : searches) {
      matches_.push_back(SearchSteps<Patch>(search, patch_).run());
    }
    return matches_;
  }

 private:
  Patch patch_;
  std::vector<Match> matches_;
};

}  // namespace facetrackd::matching
