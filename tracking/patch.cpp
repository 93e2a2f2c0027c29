#include "tracking/patch.h"

#include <cstdlib>
#include <numeric>
#include <vector>

#include "tracking/match_arithmetic.h"

namespace facetrackd {
namespace {

using namespace matching;

using Cells = std::array<std::int16_t, kWindowCells>;

/// The taps of `cells` cells that are centred on `centre`, cell after cell.
std::vector<SampleTap> axis_taps(int centre, int cell_length, int cells, int pixels) {
  const int per_cell = taps_per_cell(cell_length);
  std::vector<SampleTap> taps;
  for (int cell = 0; cell < cells; ++cell) {
    for (int tap = 0; tap < per_cell; ++tap) {
      taps.push_back(sample_tap(centre + (cell - cells / 2) * cell_length, cell_length, tap,
                                per_cell, pixels));
    }
  }
  return taps;
}

Image<std::int16_t> sample_shading(GreyView frame, const Window& centre, int side) {
  const std::vector<SampleTap> columns =
      axis_taps(centre.x, centre.cell_width, side, frame.size.width);
  const std::vector<SampleTap> rows =
      axis_taps(centre.y, centre.cell_height, side, frame.size.height);
  const int across = taps_per_cell(centre.cell_width);
  const int down = taps_per_cell(centre.cell_height);
  const auto& log_of_grey = tables().log_of_grey;
  Image<std::int16_t> shading({side, side});
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      int sum = 0;
      for (int row = y * down; row < (y + 1) * down; ++row) {
        for (int column = x * across; column < (x + 1) * across; ++column) {
          sum += sample(frame.pixels, frame.stride, columns[column], rows[row]);
        }
      }
      shading.at(x, y) = log_of_grey[mean_grey(sum, across * down)];
    }
  }
  return shading;
}

/// The outermost cells are left at 0: they only serve as neighbours.
Image<std::int16_t> edges_of(const Image<std::int16_t>& shading, int across, int down) {
  const auto& root_of_step = tables().root_of_step;
  Image<std::int16_t> edges(shading.size());
  for (int y = 1; y < shading.size().height - 1; ++y) {
    for (int x = 1; x < shading.size().width - 1; ++x) {
      edges.at(x, y) = root_of_step[std::abs(shading.at(x + across, y + down) -
                                             shading.at(x - across, y - down))];
    }
  }
  return edges;
}

Cells cut_out(const Image<std::int16_t>& channel, int left, int top) {
  Cells cells;
  for (int y = 0; y < kWindowSide; ++y) {
    std::copy_n(&channel.at(left, top + y), kWindowSide, &cells[y * kWindowSide]);
  }
  return cells;
}

using Profile = std::array<int, kWindowSide>;

/// The light at each place along an axis, from the window's sums across that axis.
Profile fit_light(const Profile& sums) {
  int first_moment = 0;
  int second_moment = 0;
  for (int cell = 0; cell < kWindowSide; ++cell) {
    first_moment += sums[cell] * legendre_1(cell);
    second_moment += sums[cell] * legendre_2(cell);
  }
  const AxisLight light(first_moment, second_moment);
  Profile profile;
  for (int cell = 0; cell < kWindowSide; ++cell) {
    profile[cell] = light.at(cell);
  }
  return profile;
}

void remove_light(Cells& cells) {
  Profile column_sums{};
  Profile row_sums{};
  for (int y = 0; y < kWindowSide; ++y) {
    for (int x = 0; x < kWindowSide; ++x) {
      column_sums[x] += cells[y * kWindowSide + x];
      row_sums[y] += cells[y * kWindowSide + x];
    }
  }
  const Profile across = fit_light(column_sums);
  const Profile down = fit_light(row_sums);
  for (int y = 0; y < kWindowSide; ++y) {
    for (int x = 0; x < kWindowSide; ++x) {
      cells[y * kWindowSide + x] -= across[x] + down[y];
    }
  }
}

}  // namespace

Patch::Patch(GreyView frame, const Window& centre, int margin) : margin_(margin + 1) {
  channels_[0] = sample_shading(frame, centre, kWindowSide + 2 * margin_);
  channels_[1] = edges_of(channels_[0], 1, 0);
  channels_[2] = edges_of(channels_[0], 0, 1);
}

Appearance Patch::describe(int across, int down, Illumination illumination) const {
  Appearance appearance;
  for (int channel = 0; channel < kChannels; ++channel) {
    Cells cells = cut_out(channels_[channel], margin_ + across, margin_ + down);
    const int mean = mean_of_cells(std::accumulate(cells.begin(), cells.end(), 0));
    if (channel == 0 && illumination == Illumination::kFit) {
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
  return appearance;
}

int cost_between(const Appearance& a, const Appearance& b) {
  const auto& weights = tables().weights;
  int cost = 0;
  for (int first = 0; first < kChannels * kWindowCells; first += kWindowCells) {
    for (int cell = 0; cell < kWindowCells; ++cell) {
      cost += weights[cell] * std::abs(a[first + cell] - b[first + cell]);
    }
  }
  return cost;
}

}  // namespace facetrackd
