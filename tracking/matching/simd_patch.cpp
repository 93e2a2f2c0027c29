#include "tracking/matching/simd_patch.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace facetrackd::matching {

void SimdPatch::sample(const Search& search, const Window& centre, int margin) {
  search_ = &search;
  side_ = kRimmedSide + 2 * margin;
  sample_cells(HostFrame::luma_of(*search.frame), centre, side_, greys_.data());
  if (search.features == Features::kEdges && search.illumination != Illumination::kModes) {
    make_channels(greys_, side_);
  }
}

Appearance SimdPatch::describe(int across, int down) {
  Appearance appearance{};
  Candidate window{down};
  compare(across, {&window, 1}, appearance.data());
  return appearance;
}

void SimdPatch::compare(int across, std::span<Candidate> windows, std::int8_t* appearance) {
  const int rim = (side_ - kWindowSide) / 2;
  const int left = rim + across;
  if (search_->features == Features::kGrey) {
    for (Candidate& window : windows) {
      window.cost = compare_plain(left, rim + window.down, appearance);
    }
  } else if (search_->illumination == Illumination::kModes) {
    // A mode moves with the window, so each window has channels of its own.
    for (Candidate& window : windows) {
      relight(left, rim + window.down);
      make_channels(relit_, kRimmedSide);
      cut_strips(1, kRimmedSide);
      Candidate alone{0, window.limit};
      compare_strips(1, {&alone, 1}, appearance);
      window.cost = alone.cost;
    }
  } else {
    if (left != strips_left_) {
      cut_strips(left, side_);
    }
    compare_strips(rim, windows, appearance);
  }
}

void SimdPatch::compare_strips(int top, std::span<Candidate> windows,
                               std::int8_t* appearance) const {
  const int first = top * kWindowSide;
  find_costs({&strips_[0][first], &strips_[1][first], &strips_[2][first]},
             search_->illumination == Illumination::kFit, search_->target_or_blank(), windows,
             appearance);
}

int SimdPatch::compare_plain(int left, int top, std::int8_t* appearance) const {
  const bool relights = search_->illumination == Illumination::kModes;
  std::array<std::int8_t, kWindowCells> cells;
  for (int y = 0; y < kWindowSide; ++y) {
    const std::int16_t* row = &greys_[(top + y) * side_ + left];
    for (int x = 0; x < kWindowSide; ++x) {
      cells[y * kWindowSide + x] =
          plain_cell(relights ? relit(row[x], search_->relighting, x + 1, y + 1) : row[x]);
    }
  }
  const Appearance& target = search_->target_or_blank();
  int cost = 0;
  for (int cell = 0; cell < kWindowCells; ++cell) {
    cost += std::abs(cells[cell] - target[cell]);
  }
  if (appearance != nullptr) {
    std::ranges::copy(cells, appearance);
  }
  return kPlainWeight * cost;
}

void SimdPatch::relight(int left, int top) {
  for (int y = 0; y < kRimmedSide; ++y) {
    const std::int16_t* row = &greys_[(top - 1 + y) * side_ + left - 1];
    for (int x = 0; x < kRimmedSide; ++x) {
      relit_[y * kRimmedSide + x] = relit(row[x], search_->relighting, x, y);
    }
  }
}

void SimdPatch::make_channels(const Plane& greys, int side) {
  const Tables& table = tables();
  auto& [shading, across, down] = channels_;
  for (int cell = 0; cell < side * side; ++cell) {
    shading[cell] = table.log_of_grey[greys[cell]];
  }
  // The rim's own edges mean nothing, and no window reads them.
  find_edges(shading.data(), side, across.data(), down.data());
  strips_left_ = -1;
}

void SimdPatch::cut_strips(int left, int side) {
  for (int channel = 0; channel < kChannels; ++channel) {
    for (int y = 1; y < side - 1; ++y) {
      std::memcpy(&strips_[channel][y * kWindowSide], &channels_[channel][y * side + left],
                  kWindowSide * sizeof(std::int16_t));
    }
  }
  strips_left_ = left;
}

}  // namespace facetrackd::matching
