#include "gpu/pyramid_layout.h"

#include <algorithm>

#include "detection/resize.h"

namespace facetrackd::gpu {
namespace {

/// Tiles read this many pixels at once.
constexpr int kRowAlignment = 16;

int divide_up(int total, int part) {
  return (total + part - 1) / part;
}

/// Appends an axis's taps, padded with harmless ones to `padded`, and returns where they start.
int add_taps(std::vector<PackedTap>& taps, int source_length, int length, int padded) {
  const int first = static_cast<int>(taps.size());
  for (const Tap& tap : resize_taps(source_length, length)) {
    taps.push_back({tap.index, tap.weight});
  }
  taps.resize(first + padded);
  return first;
}

}  // namespace

PyramidLayout lay_out_pyramid(Size image, std::span<const Level> plan,
                              const std::array<TileShape, 2>& shapes, std::int64_t pass_bytes) {
  PyramidLayout layout;
  for (const Level& level : plan) {
    const auto [width, height] = level.size;
    const int pitch = divide_up(width, kRowAlignment) * kRowAlignment;
    const int index = static_cast<int>(layout.levels.size());
    if (layout.passes.empty() || layout.passes.back().bytes + pitch * height > pass_bytes) {
      layout.passes.push_back({.first_level = index});
    }
    PyramidPass& pass = layout.passes.back();
    const TileShape& shape = shapes[level.step - 1];
    const PackedLevel& packed = layout.levels.emplace_back(
        PackedLevel{.height = height,
                    .pitch = pitch,
                    .offset = pass.bytes,
                    .step = level.step,
                    .grid_columns = level.grid.width,
                    .grid_rows = level.grid.height,
                    .tiles_across = divide_up(level.grid.width, shape.columns),
                    .first_column_tap = add_taps(layout.taps, image.width, width, pitch),
                    .first_row_tap = add_taps(layout.taps, image.height, height,
                                              divide_up(height, kRowAlignment) * kRowAlignment),
                    .first_patch = pass.patches,
                    .first_tile = pass.tiles,
                    .first_failure_word = pass.failure_words});
    pass.end_level = index + 1;
    pass.bytes += pitch * height;
    pass.patches += divide_up(pitch, kResizePatch.width) * divide_up(height, kResizePatch.height);
    pass.tiles += packed.tiles_across * divide_up(level.grid.height, shape.rows);
    pass.failure_words = packed.failure_word(0, level.grid.height);
  }
  for (PyramidPass& pass : layout.passes) {
    pass.bytes += std::max(shapes[0].width, shapes[1].width) + kRowAlignment;
  }
  return layout;
}

}  // namespace facetrackd::gpu
