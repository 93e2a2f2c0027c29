#include "gpu/tile_shape.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "detection/geometry.h"

namespace facetrackd::gpu {
namespace {

/// Best first. A queue entry is one byte, which allows 256 windows a bank.
constexpr std::array<Size, 5> kTileOrigins{{{64, 64}, {64, 32}, {32, 32}, {32, 16}, {32, 8}}};

/// While one group waits at a barrier, the others on its processor should have work.
constexpr int kGroupsPerProcessor = 3;

TileShape shape_for(const Cascade& cascade, int step, Size origins) {
  TileShape shape{.step = step,
                  .columns = origins.width,
                  .rows = origins.height,
                  .width = (origins.width + (cascade.window_width + step) / step - 1) * step,
                  .height = (origins.height - 1) * step + cascade.window_height + 1,
                  .tables = cascade.has_tilted_features() ? 2 : 1};
  // Survivors come in clumps and along edges. This pitch scatters those over the banks.
  shape.pitch = shape.width;
  while (shape.pitch % 8 != 3 && shape.pitch % 8 != 5) {
    ++shape.pitch;
  }
  return shape;
}

}  // namespace

TileShape choose_tile_shape(const Cascade& cascade, int step, int shared_bytes) {
  constexpr int kMostAddressable = 4 * 65536;  // corner offsets have 16 bits
  for (int groups = kGroupsPerProcessor; groups > 0; --groups) {
    for (const Size origins : kTileOrigins) {
      const TileShape shape = shape_for(cascade, step, origins);
      if (shape.shared_bytes() <= std::min(shared_bytes / groups, kMostAddressable)) {
        return shape;
      }
    }
  }
  TileShape unstaged = shape_for(cascade, step, kTileOrigins.back());
  unstaged.tables = 0;
  return unstaged;
}

}  // namespace facetrackd::gpu
