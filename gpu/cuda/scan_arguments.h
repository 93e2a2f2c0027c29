// What the detector's kernels are launched with. It is also compiled at run time.
#pragma once

#include "gpu/device_tables.h"

namespace facetrackd::cuda {

inline constexpr int kScanThreads = 256;

/// One pass's flat integral tables. Those that the model does not need are null.
struct FlatTables {
  unsigned* sums;
  unsigned* squares;
  unsigned* tilted;
};

struct CascadeTables {
  bool lbp;
  int window_width;
  int window_height;
  int stage_count;
  const gpu::PackedStage* stages;
  const float* stage_thresholds;
  const gpu::ExactNode* nodes;
  const unsigned* left_codes;
  // For the launch's tile shape:
  const gpu::NodeCorners* corners;
  const gpu::NodeTest* tests;
  const gpu::NodeBranches* branches;
};

/// Every hit is counted, also those that do not fit, so the host can grow the list and scan again.
struct HitList {
  unsigned long long* count;
  gpu::Hit* hits;
  unsigned long long capacity;
};

/// Tells the windows that are too even to scan.
struct FlatTest {
  long long surely_below;  ///< a smaller spread is flat without asking further
  double limit;            ///< 1 / ScanSettings::min_contrast
};

struct ScanArguments {
  const gpu::PackedLevel* levels;  ///< all of one step
  int level_count;
  gpu::TileShape shape;
  FlatTables tables;
  CascadeTables cascade;
  FlatTest flat;
  HitList hits;
};

}  // namespace facetrackd::cuda
