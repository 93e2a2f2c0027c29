// The reference's arithmetic, step for step, on the tables in global memory. It is slow, and serves
// the rare cases that a tile cannot decide alone. It is also compiled at run time.
#pragma once

#include "gpu/cuda/features.cuh"
#include "gpu/cuda/scan_arguments.h"
#include "gpu/cuda/warp.cuh"

namespace facetrackd::cuda {

/// A position in a level's grid of window origins.
struct GridPlace {
  const gpu::PackedLevel* level;
  int column;
  int row;

  __device__ int table_entry(int step) const {
    return level->offset + (row * level->pitch + column) * step;
  }
};

/// The sum over the window less its one-pixel border; `origin` points into a level's table.
__device__ inline unsigned inner_sum(const unsigned* origin, int pitch, int window_width,
                                     int window_height) {
  const unsigned* top = origin + pitch;
  const unsigned* bottom = origin + (window_height - 1) * pitch;
  return __ldg(top + 1) - __ldg(top + window_width - 1) - __ldg(bottom + 1) +
         __ldg(bottom + window_width - 1);
}

__device__ inline float exact_normaliser(const ScanArguments& args, GridPlace place) {
  const CascadeTables& cascade = args.cascade;
  if (cascade.lbp) {
    return 1;
  }
  const auto sum_in = [&](const unsigned* table) {
    return inner_sum(table + place.table_entry(args.shape.step), place.level->pitch,
                     cascade.window_width, cascade.window_height);
  };
  return normaliser_of((cascade.window_width - 2) * (cascade.window_height - 2),
                       sum_in(args.tables.sums), sum_in(args.tables.squares), args.flat);
}

/// One window over integral tables, which start at its origin.
struct ExactWindow {
  const CascadeTables& cascade;
  const unsigned* sums;
  const unsigned* tilted;
  int pitch;
  float normaliser;

  __device__ bool goes_left(int index) const {
    const gpu::ExactNode& node = cascade.nodes[index];
    const unsigned* table = node.tilted != 0 ? tilted : sums;
    if (cascade.lbp) {
      return lbp_goes_left(table, cascade.left_codes + 8 * index, node.x[0], node.x[1], node.x[2],
                           node.x[3], node.y[0] * pitch, node.y[1] * pitch, node.y[2] * pitch,
                           node.y[3] * pitch);
    }
    const auto at = [&](int corner) { return node.y[corner] * pitch + node.x[corner]; };
    return haar_goes_left(
        [&](int rect) {
          return corner_sum(table, at(4 * rect), at(4 * rect + 1), at(4 * rect + 2),
                            at(4 * rect + 3));
        },
        node.weights, normaliser, node.threshold);
  }

  __device__ float leaf(int tree) const {
    float value = 0;
    for (int node = tree; node >= 0;) {
      const int side = goes_left(node) ? 0 : 1;
      value = cascade.nodes[node].leaves[side];
      node = cascade.nodes[node].children[side];
    }
    return value;
  }
};

__device__ inline bool passes_exactly(const ScanArguments& args, GridPlace place, float normaliser,
                                      int stage) {
  const gpu::PackedStage trees = args.cascade.stages[stage];
  const int entry = place.table_entry(args.shape.step);
  const ExactWindow window{args.cascade, args.tables.sums + entry, args.tables.tilted + entry,
                           place.level->pitch, normaliser};
  double total = 0;
  for (int tree = trees.first_tree; tree < trees.first_tree + trees.tree_count; ++tree) {
    total += window.leaf(tree);
  }
  return total >= args.cascade.stage_thresholds[stage];
}

/// OpenCV skips the window after one that fails the first stage, so a window is visited exactly
/// when the unbroken run of such failures to its left is even. The whole warp measures the run.
__device__ inline bool is_visited(const ScanArguments& args, GridPlace place) {
  for (place.column -= 1 + lane_index();; place.column -= kLanes) {
    const float normaliser = place.column >= 0 ? exact_normaliser(args, place) : kFlat;
    const unsigned run_ends =
        __ballot_sync(kAllLanes, normaliser == kFlat || passes_exactly(args, place, normaliser, 0));
    if (run_ends != 0) {
      return __ffs(static_cast<int>(run_ends)) % 2 == 1;
    }
  }
}

/// For a window that passed every stage. The whole warp calls it, with the same place.
__device__ inline void report_if_visited(const ScanArguments& args, GridPlace place) {
  if (is_visited(args, place) && lane_index() == 0) {
    const unsigned long long slot = atomicAdd(args.hits.count, 1);
    if (slot < args.hits.capacity) {
      args.hits.hits[slot] = {static_cast<unsigned short>(place.column),
                              static_cast<unsigned short>(place.row), place.level->index};
    }
  }
}

}  // namespace facetrackd::cuda
