#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "detection/cascade/simd/tile.h"

namespace facetrackd::cpu {

/// For each row, whether the next window is skipped because the one before failed the first stage.
using RowSkips = std::bitset<kTileRows>;

/// The windows that pass every stage, from the tile's `first_wanted_column` on. `skips` comes from
/// the tile on the left, and is updated for the one on the right. The list lasts until this
/// thread's next call.
const std::vector<WindowIndex>& scan_tile(const ScanModel& model, const Tile& tile, RowSkips& skips,
                                          int first_wanted_column);

/// The windows that pass every stage, in order. The list lasts until this thread's next call.
const std::vector<WindowIndex>& scan_tile(const IlbpModel& model, const Tile& tile);

}  // namespace facetrackd::cpu
