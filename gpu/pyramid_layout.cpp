#include "gpu/pyramid_layout.h"

#include "detection/resize.h"

namespace facetrackd::gpu {
namespace {

/// Rows start on a 32-byte memory sector.
constexpr int kPitchEntries = 8;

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

void extend(LevelRun& run, int level, int tiles) {
  run.first = run.count == 0 ? level : run.first;
  ++run.count;
  run.tiles += tiles;
}

}  // namespace

PyramidLayout lay_out_pyramid(Size image, std::span<const Level> plan,
                              const std::array<TileShape, 2>& shapes, std::int64_t pass_entries) {
  PyramidLayout layout;
  for (const Level& level : plan) {
    const auto [width, height] = level.size;
    const int pitch = divide_up(width + 1, kPitchEntries) * kPitchEntries;
    const int entries = pitch * (height + 1);
    if (layout.passes.empty() || layout.passes.back().entries + entries > pass_entries) {
      layout.passes.emplace_back();
    }
    PyramidPass& pass = layout.passes.back();
    LevelRun& same_step = pass.by_step[level.step - 1];
    const TileShape& shape = shapes[level.step - 1];
    const int index = static_cast<int>(layout.levels.size());
    const int tiles_across = divide_up(level.grid.width, shape.columns);
    layout.levels.push_back(
        {.width = width,
         .height = height,
         .pitch = pitch,
         .offset = pass.entries,
         .first_column_tap = add_taps(layout.taps, image.width, width, pitch),
         .first_row_tap = add_taps(layout.taps, image.height, height,
                                   divide_up(height, kPitchEntries) * kPitchEntries),
         .first_row = pass.rows,
         .first_column = pass.columns,
         .first_diagonal = pass.diagonals,
         .first_tile = same_step.tiles,
         .tiles_across = tiles_across,
         .grid_columns = level.grid.width,
         .grid_rows = level.grid.height,
         .index = index});

    const int tiles = tiles_across * divide_up(level.grid.height, shape.rows);
    extend(pass.levels, index, tiles);
    extend(same_step, index, tiles);
    pass.entries += entries;
    pass.rows += height + 1;
    pass.columns += pitch;
    pass.diagonals += width + height + 1;
  }
  return layout;
}

}  // namespace facetrackd::gpu
