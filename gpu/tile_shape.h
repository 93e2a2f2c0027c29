#pragma once

#include "gpu/device_tables.h"
#include "models/cascade.h"

namespace facetrackd::gpu {

/// The largest worthwhile tile that fits a group's `shared_bytes` of on-chip memory.
TileShape choose_tile_shape(const Cascade& cascade, int step, int shared_bytes);

}  // namespace facetrackd::gpu
