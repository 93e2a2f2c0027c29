#include "tracking/matching/reference_patch.h"

#include <cstdlib>
#include <numeric>

#include "tracking/matching/appearance.h"
#include "tracking/matching/match_arithmetic.h"

namespace facetrackd::matching {
namespace {

using Cells = std::array<std::int16_t, kWindowCells>;
using RimmedCells = std::array<std::array<std::int16_t, kRimmedSide>, kRimmedSide>;

template <typename ValueAt>
Cells inside_rim(ValueAt value_at) {
  Cells cells;
  for (int y = 0; y < kWindowSide; ++y) {
    for (int x = 0; x < kWindowSide; ++x) {
      cells[y * kWindowSide + x] = value_at(x + 1, y + 1);
    }
  }
  return cells;
}

void remove_light(Cells& cells) {
  int moment_across = 0;
  int moment_down = 0;
  for (int cell = 0; cell < kWindowCells; ++cell) {
    moment_across += cells[cell] * legendre_1(cell % kWindowSide);
    moment_down += cells[cell] * legendre_1(cell / kWindowSide);
  }
  const int across = light_slope(moment_across);
  const int down = light_slope(moment_down);
  for (int cell = 0; cell < kWindowCells; ++cell) {
    cells[cell] -= light_at(across, cell % kWindowSide) + light_at(down, cell / kWindowSide);
  }
}

void normalise(Cells cells, int channel, bool fits_light, Appearance& appearance) {
  const int mean = mean_of_cells(std::accumulate(cells.begin(), cells.end(), 0));
  if (fits_light) {
    remove_light(cells);
  }
  int sum_of_sizes = 0;
  for (std::int16_t& cell : cells) {
    cell -= mean;
    sum_of_sizes += std::abs(cell);
  }
  const int gain = contrast_gain(channel, sum_of_sizes);
  for (int cell = 0; cell < kWindowCells; ++cell) {
    appearance[channel * kWindowCells + cell] = normalised(cells[cell], gain);
  }
}

Appearance shading_and_edges(RimmedCells cells, bool fits_light) {
  const Tables& table = tables();
  for (auto& row : cells) {
    for (std::int16_t& cell : row) {
      cell = table.log_of_grey[cell];
    }
  }
  const auto edges = [&](int across, int down) {
    return inside_rim([&](int x, int y) {
      return table
          .root_of_step[std::abs(cells[y + down][x + across] - cells[y - down][x - across])];
    });
  };
  Appearance appearance;
  normalise(inside_rim([&](int x, int y) { return cells[y][x]; }), 0, fits_light, appearance);
  normalise(edges(1, 0), 1, false, appearance);
  normalise(edges(0, 1), 2, false, appearance);
  return appearance;
}

}  // namespace

void ReferencePatch::sample(const Search& search, const Window& centre, int margin) {
  search_ = &search;
  margin_ = margin;
  const GreyView frame = HostFrame::luma_of(*search.frame);
  const int side = kRimmedSide + 2 * margin;
  greys_ = Image<std::int16_t>({side, side});
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      greys_.at(x, y) = sample_cell(frame, centre, x - side / 2, y - side / 2);
    }
  }
}

Appearance ReferencePatch::describe(int across, int down) const {
  const bool relights = search_->illumination == Illumination::kModes;
  RimmedCells cells;
  for (int y = 0; y < kRimmedSide; ++y) {
    for (int x = 0; x < kRimmedSide; ++x) {
      const int grey = greys_.at(margin_ + across + x, margin_ + down + y);
      cells[y][x] = relights ? relit(grey, search_->relighting, x, y) : grey;
    }
  }
  if (search_->features == Features::kEdges) {
    return shading_and_edges(cells, search_->illumination == Illumination::kFit);
  }
  Appearance appearance{};
  std::ranges::copy(inside_rim([&](int x, int y) { return plain_cell(cells[y][x]); }),
                    appearance.begin());
  return appearance;
}

void ReferencePatch::set_costs(int across, std::span<Candidate> windows) const {
  for (Candidate& window : windows) {
    window.cost =
        cost_between(describe(across, window.down), search_->target_or_blank(), search_->features);
  }
}

}  // namespace facetrackd::matching
