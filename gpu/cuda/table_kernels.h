#pragma once

#include "gpu/device_tables.h"
#include "models/cascade.h"

namespace facetrackd::cuda {

/// The built-in kernel that scans tiles of this shape for any model of this kind. It takes
/// ScanArguments, and a block of kScanThreads for each tile.
const void* table_kernel(FeatureKind kind, const gpu::TileShape& shape);

}  // namespace facetrackd::cuda
