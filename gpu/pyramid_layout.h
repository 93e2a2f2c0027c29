#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "detection/scan_plan.h"
#include "gpu/device_tables.h"

namespace facetrackd::gpu {

/// Consecutive levels, and how many tiles they have.
struct LevelRun {
  int first = 0;
  int count = 0;
  int tiles = 0;
};

/// The levels that share the flat buffers at one time. Up to 4K at factor 1.1, one pass holds all.
struct PyramidPass {
  LevelRun levels;
  std::array<LevelRun, 2> by_step;  ///< steps 1 and 2
  int entries = 0;                  ///< in each flat buffer
  int rows = 0;
  int columns = 0;
  int diagonals = 0;
};

/// Where each level of a scan lies in the flat buffers and launches.
struct PyramidLayout {
  std::vector<PackedLevel> levels;
  std::vector<PackedTap> taps;
  std::vector<PyramidPass> passes;
};

/// `shapes` are the tiles for steps 1 and 2. A pass holds `pass_entries` at most, or one level.
PyramidLayout lay_out_pyramid(Size image, std::span<const Level> plan,
                              const std::array<TileShape, 2>& shapes, std::int64_t pass_entries);

}  // namespace facetrackd::gpu
