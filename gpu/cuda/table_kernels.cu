#include "gpu/cuda/table_kernels.h"

#include "gpu/cuda/tile_scan.cuh"

namespace facetrackd::cuda {
namespace {

template <bool Lbp, int Step>
struct AnyModel {
  static constexpr bool kLbp = Lbp;
  static constexpr int kCompiledStages = 0;

  __device__ static gpu::TileShape shape(const ScanArguments& args) {
    gpu::TileShape shape = args.shape;
    shape.step = Step;
    return shape;
  }

  __device__ static int compiled_total(int /*stage*/, const unsigned* /*window*/,
                                       float /*normaliser*/, const unsigned* /*left_codes*/) {
    return 0;
  }
};

template <bool Lbp, int Step>
__global__ void __launch_bounds__(kScanThreads) scan_by_table(const ScanArguments args) {
  scan_tile<AnyModel<Lbp, Step>>(args);
}

/// For a window too large for shared memory: a thread a window, reading global memory.
__global__ void __launch_bounds__(kScanThreads) scan_unstaged(const ScanArguments args) {
  const GridPlace corner = tile_corner(args, args.shape);
  for (int index = static_cast<int>(threadIdx.x); index < args.shape.windows();
       index += kScanThreads) {
    const GridPlace place{corner.level, corner.column + index % args.shape.columns,
                          corner.row + index / args.shape.columns};
    const bool inside =
        place.column < place.level->grid_columns && place.row < place.level->grid_rows;
    const float normaliser = inside ? exact_normaliser(args, place) : kFlat;
    bool alive = normaliser != kFlat;
    for (int stage = 0; alive && stage < args.cascade.stage_count; ++stage) {
      alive = passes_exactly(args, place, normaliser, stage);
    }
    for (unsigned hits = __ballot_sync(kAllLanes, alive); hits != 0; hits &= hits - 1) {
      const int lane = __ffs(static_cast<int>(hits)) - 1;
      report_if_visited(args, {place.level, place.column - lane_index() + lane, place.row});
    }
  }
}

}  // namespace

const void* table_kernel(FeatureKind kind, const gpu::TileShape& shape) {
  void (*kernel)(ScanArguments) = scan_unstaged;
  if (shape.tables > 0 && kind == FeatureKind::kLbp) {
    kernel = shape.step == 1 ? scan_by_table<true, 1> : scan_by_table<true, 2>;
  } else if (shape.tables > 0) {
    kernel = shape.step == 1 ? scan_by_table<false, 1> : scan_by_table<false, 2>;
  }
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace facetrackd::cuda
