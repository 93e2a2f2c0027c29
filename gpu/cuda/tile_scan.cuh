// The cascade over one tile of window origins. It is compiled with the program for any model, and
// again at run time with one model's shape and first stages as constants.
#pragma once

#include "gpu/cuda/exact_window.cuh"
#include "gpu/cuda/flat_index.cuh"

namespace facetrackd::cuda {

/// The first window of this block's tile.
__device__ inline GridPlace tile_corner(const ScanArguments& args, const gpu::TileShape& shape) {
  const auto block = static_cast<int>(blockIdx.x);
  const gpu::PackedLevel& level =
      level_of<&gpu::PackedLevel::first_tile>(args.levels, args.level_count, block);
  const int tile = block - level.first_tile;
  return {&level, tile % level.tiles_across * shape.columns,
          tile / level.tiles_across * shape.rows};
}

/// `Model` gives `kLbp`, `shape(args)`, `kCompiledStages`, and `compiled_total(stage, window,
/// normaliser, left_codes)` for those stages.
///
/// Survivors wait in 32 queues, one for each shared-memory bank, by the bank of their origin. Lane
/// i serves only queue i, so however few survive, a warp's reads never meet in a bank.
template <typename Model>
class TileScan {
 public:
  __device__ TileScan(const ScanArguments& args, unsigned* shared)
      : args_(args),
        shape_(Model::shape(args)),
        corner_(tile_corner(args, shape_)),
        table_(shared),
        normalisers_(reinterpret_cast<float*>(table_ + shape_.tables * shape_.table_words())),
        lengths_(reinterpret_cast<int*>(normalisers_ + shape_.windows())),
        next_straggler_(lengths_ + 3 * kLanes),
        queues_(reinterpret_cast<unsigned char*>(next_straggler_ + 1)) {}

  __device__ void run() {
    if (threadIdx.x <= 3 * kLanes) {
      lengths_[threadIdx.x] = 0;  // and the counter after them
    }
    stage_table(args_.tables.sums, table_);
    if (shape_.tables == 2) {
      stage_table(args_.tables.tilted, table_ + shape_.table_words());
    }
    __syncthreads();
    run_first_stage();
    __syncthreads();
    int stage = 1;
    for (; stage < args_.cascade.stage_count && is_crowded(stage); ++stage) {
      run_stage(stage);
      __syncthreads();
    }
    finish_stragglers(stage);
  }

 private:
  static constexpr int kWarps = kScanThreads / kLanes;
  /// With this few survivors it is quicker to give each a whole warp.
  static constexpr int kFewForCompiledStage = 32;
  static constexpr int kFewForTableStage = 96;

  /// A window of the tile. Its `slot` numbers it among those of its bank.
  struct Window {
    int slot;
    int bank;
    int column;
    int row;
  };

  __device__ int bank_of_row(int row) const { return row * shape_.step * shape_.pitch; }

  __device__ Window window_in(int slot, int bank) const {
    const unsigned per_row = shape_.columns / kLanes;
    const int row = slot / per_row;
    const int first_column = slot % per_row * kLanes;
    return {slot, bank, first_column + ((bank - bank_of_row(row)) & (kLanes - 1)), row};
  }

  __device__ const unsigned* origin(Window window) const {
    return table_ + bank_of_row(window.row) + window.column;
  }

  __device__ GridPlace place(Window window) const {
    return {corner_.level, corner_.column + window.column, corner_.row + window.row};
  }

  __device__ float& normaliser(Window window) const {
    return normalisers_[window.slot * kLanes + window.bank];
  }

  /// Three sets take turns: one is read, one filled and one cleared, between the same barriers.
  __device__ int* lengths(int stage) const { return lengths_ + stage % 3 * kLanes; }

  __device__ unsigned char& queued(int stage, int depth, int bank) const {
    return queues_[(stage & 1) * shape_.windows() + depth * kLanes + bank];
  }

  __device__ void enqueue(int stage, Window window) const {
    queued(stage, atomicAdd(lengths(stage) + window.bank, 1), window.bank) = window.slot;
  }

  /// Copies the part of a table beneath the tile through the texture cache.
  __device__ void stage_table(const unsigned* flat, unsigned* staged) const {
    const int pitch = corner_.level->pitch;
    const int last_x = pitch - (corner_.column + 1) * shape_.step;
    const int last_y = corner_.level->height - corner_.row * shape_.step;
    const unsigned* source = flat + corner_.table_entry(shape_.step);
    const unsigned across = shape_.width / shape_.step;
#pragma unroll 8
    for (unsigned index = threadIdx.x; index < across * shape_.height; index += kScanThreads) {
      const int y = index / across;
      const int x = index % across;
      // Past the level's edge any value will do, and a clamp keeps the loads free of branches.
      const unsigned* from = source + min(y, last_y) * pitch + min(x * shape_.step, last_x);
      unsigned* to = staged + y * shape_.pitch + x;
      if (shape_.step == 2) {
        const uint2 pair = __ldg(reinterpret_cast<const uint2*>(from));
        to[0] = pair.x;
        to[across] = pair.y;
      } else {
        to[0] = __ldg(from);
      }
    }
  }

  __device__ float measure_normaliser(Window window) const {
    if constexpr (Model::kLbp) {
      return 1;
    }
    const int width = args_.cascade.window_width;
    const int height = args_.cascade.window_height;
    const int left = shape_.column_offset(1);
    const int right = shape_.column_offset(width - 1);
    const int bottom = (height - 1) * shape_.pitch;
    return normaliser_of((width - 2) * (height - 2),
                         corner_sum(origin(window), shape_.pitch + left, shape_.pitch + right,
                                    bottom + left, bottom + right),
                         inner_sum(args_.tables.squares + place(window).table_entry(shape_.step),
                                   corner_.level->pitch, width, height),
                         args_.flat);
  }

  __device__ bool goes_left(int node, const gpu::NodeBranches& branches, const unsigned* window,
                            float scale) const {
    const gpu::NodeCorners corners = args_.cascade.corners[node];
    const unsigned short* at = corners.offsets;
    if constexpr (Model::kLbp) {
      return lbp_goes_left(window, args_.cascade.left_codes + 8 * node, at[0], at[1], at[2], at[3],
                           at[4], at[5], at[6], at[7]);
    }
    const gpu::NodeTest test = args_.cascade.tests[node];
    return haar_goes_left(
        [&](int rect) {
          const unsigned short* four = rect < 2 ? at + 4 * rect : branches.third_offsets;
          return corner_sum(window, four[0], four[1], four[2], four[3]);
        },
        test.weights, scale, test.threshold);
  }

  /// The rounded leaves of every `stride`-th tree of a stage, from its tree `first`.
  __device__ int table_total(const gpu::PackedStage& trees, int first, int stride,
                             const unsigned* window, float scale) const {
    int total = 0;
    for (int tree = first; tree < trees.tree_count; tree += stride) {
      int branch = 2 * (trees.first_tree + tree);
      do {
        const gpu::NodeBranches branches = args_.cascade.branches[branch >> 1];
        branch = goes_left(branch >> 1, branches, window, scale) ? branches.left : branches.right;
      } while ((branch & 1) == 0);
      total += branch >> 1;
    }
    return total;
  }

  __device__ bool judge(int total, const gpu::PackedStage& trees, int stage, Window window,
                        float scale) const {
    return total >= trees.fails_below &&
           (total > trees.passes_above || passes_exactly(args_, place(window), scale, stage));
  }

  __device__ __forceinline__ bool passes(int stage, Window window, float scale) const {
    const gpu::PackedStage trees = args_.cascade.stages[stage];
    const int total =
        stage < Model::kCompiledStages
            ? Model::compiled_total(stage, origin(window), scale, args_.cascade.left_codes)
            : table_total(trees, 0, 1, origin(window), scale);
    return judge(total, trees, stage, window, scale);
  }

  /// True if the lanes before this one prove that OpenCV skips it. This only saves work: every hit
  /// is checked again, also against the windows that this warp cannot see.
  __device__ static bool is_surely_skipped(unsigned failed_lanes) {
    const unsigned run_ends = ~failed_lanes & ((1U << lane_index()) - 1);
    const int last_end = kLanes - 1 - __clz(static_cast<int>(run_ends));
    return run_ends != 0 && (lane_index() - last_end) % 2 == 0;
  }

  __device__ void run_first_stage() const {
    const int columns = corner_.level->grid_columns - corner_.column;
    const int rows = min(shape_.rows, corner_.level->grid_rows - corner_.row);
    for (int slot = warp_index(); slot < rows * (shape_.columns / kLanes); slot += kWarps) {
      const int row = slot / (shape_.columns / kLanes);
      const Window window = window_in(slot, (bank_of_row(row) + lane_index()) & (kLanes - 1));
      const float scale = window.column < columns ? measure_normaliser(window) : kFlat;
      const bool passed = scale != kFlat && passes(0, window, scale);
      const unsigned failed_lanes = __ballot_sync(kAllLanes, scale != kFlat && !passed);
      if (passed && !is_surely_skipped(failed_lanes)) {
        normaliser(window) = scale;
        enqueue(1, window);
      }
    }
  }

  __device__ bool is_crowded(int stage) const {
    return warp_sum(lengths(stage)[lane_index()]) >
           (stage < Model::kCompiledStages ? kFewForCompiledStage : kFewForTableStage);
  }

  __device__ void run_stage(int stage) const {
    const int bank = lane_index();
    if (warp_index() == 0) {
      lengths(stage + 2)[bank] = 0;
    }
    const int length = lengths(stage)[bank];
    for (int depth = warp_index(); __any_sync(kAllLanes, depth < length) != 0; depth += kWarps) {
      if (depth < length) {
        const Window window = window_in(queued(stage, depth, bank), bank);
        if (passes(stage, window, normaliser(window))) {
          enqueue(stage + 1, window);
        }
      }
    }
  }

  /// A warp takes a window through all the remaining stages, its lanes sharing the trees.
  __device__ void finish_stragglers(int first_stage) const {
    const int through_bank = warp_running_sum(lengths(first_stage)[lane_index()]);
    const int count = __shfl_sync(kAllLanes, through_bank, kLanes - 1);
    for (int index = warp_index(); index < count;) {
      const int bank = __popc(__ballot_sync(kAllLanes, through_bank <= index));
      const int depth = __shfl_sync(kAllLanes, through_bank, bank) - 1 - index;
      finish(window_in(queued(first_stage, depth, bank), bank), first_stage);
      index = lane_index() == 0 ? kWarps + atomicAdd(next_straggler_, 1) : 0;
      index = __shfl_sync(kAllLanes, index, 0);
    }
  }

  __device__ void finish(Window window, int first_stage) const {
    const float scale = normaliser(window);
    for (int stage = first_stage; stage < args_.cascade.stage_count; ++stage) {
      const gpu::PackedStage trees = args_.cascade.stages[stage];
      const int total = warp_sum(table_total(trees, lane_index(), kLanes, origin(window), scale));
      if (!judge(total, trees, stage, window, scale)) {
        return;
      }
    }
    report_if_visited(args_, place(window));
  }

  const ScanArguments& args_;
  gpu::TileShape shape_;
  GridPlace corner_;
  unsigned* table_;
  float* normalisers_;
  int* lengths_;
  int* next_straggler_;
  unsigned char* queues_;
};

template <typename Model>
__device__ __forceinline__ void scan_tile(const ScanArguments& args) {
  extern __shared__ unsigned shared[];
  TileScan<Model>(args, shared).run();
}

}  // namespace facetrackd::cuda
