#include "gpu/cuda/pyramid.h"

#include "gpu/cuda/flat_index.cuh"
#include "gpu/cuda/warp.cuh"

namespace facetrackd::cuda {
namespace {

using gpu::PackedLevel;
using gpu::PackedTap;

constexpr int kRowThreads = 128;
constexpr int kPixelsPerLane = 4;  // one 16-byte store a table
constexpr int kColumnThreads = 64;
constexpr int kLoadsInFlight = 16;  // a column is serial, so only this hides memory latency

struct PassArguments {
  const PackedLevel* levels;
  gpu::PyramidPass pass;
  FlatTables tables;
};

struct alignas(16) LaneTaps {
  PackedTap taps[kPixelsPerLane];
};

__device__ int thread_index() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__device__ unsigned mix_across(const std::uint8_t* row, PackedTap tap, int width) {
  return (256U - tap.weight) * __ldg(row + tap.index) +
         tap.weight * __ldg(row + min(tap.index + 1, width - 1));
}

/// Returns the sum of everything left of each of this lane's terms; `carry` runs along the row.
__device__ uint4 sums_before(uint4 terms, unsigned& carry) {
  const unsigned own = terms.x + terms.y + terms.z + terms.w;
  const unsigned through = carry + warp_running_sum(own);
  carry = __shfl_sync(kAllLanes, through, kLanes - 1);
  const unsigned first = through - own;
  return {first, first + terms.x, first + terms.x + terms.y, through - terms.w};
}

/// A 1-D grid over the table rows of all levels. A warp resizes a row and prefix-sums it.
__global__ void __launch_bounds__(kRowThreads)
    resize_and_sum_rows(PassArguments args, DeviceLuma source, const PackedTap* taps,
                        std::uint8_t* pixels) {
  const int flat_row = thread_index() / kLanes;
  if (flat_row >= args.pass.rows) {
    return;
  }
  const PackedLevel level =
      level_of<&PackedLevel::first_row>(args.levels, args.pass.levels.count, flat_row);
  const int table_row = flat_row - level.first_row;
  const PackedTap down = taps[level.first_row_tap + max(table_row - 1, 0)];
  const std::uint8_t* upper = source.pixels + down.index * source.pitch;
  const std::uint8_t* lower = source.pixels + min(down.index + 1, source.height - 1) * source.pitch;

  unsigned sum_carry = 0;
  unsigned square_carry = 0;
  for (int start = 0; start < level.pitch; start += kLanes * kPixelsPerLane) {
    const int x = start + lane_index() * kPixelsPerLane;
    const int entry = level.offset + table_row * level.pitch + x;
    const bool inside = x < level.pitch;
    uint4 grey{};
    if (inside && table_row > 0) {
      const auto across = *reinterpret_cast<const LaneTaps*>(taps + level.first_column_tap + x);
      const auto mix = [&](PackedTap tap) {
        return ((256U - down.weight) * mix_across(upper, tap, source.width) +
                down.weight * mix_across(lower, tap, source.width) + 32768) >>
               16;
      };
      grey = {mix(across.taps[0]), mix(across.taps[1]), mix(across.taps[2]), mix(across.taps[3])};
    }
    const uint4 sums = sums_before(grey, sum_carry);
    if (inside) {
      *reinterpret_cast<uchar4*>(pixels + entry) = make_uchar4(grey.x, grey.y, grey.z, grey.w);
      *reinterpret_cast<uint4*>(args.tables.sums + entry) = sums;
    }
    if (args.tables.squares != nullptr) {
      const uint4 squares = sums_before(
          {grey.x * grey.x, grey.y * grey.y, grey.z * grey.z, grey.w * grey.w}, square_carry);
      if (inside) {
        *reinterpret_cast<uint4*>(args.tables.squares + entry) = squares;
      }
    }
  }
}

/// Calls `store(y, sum of load(first) to load(y))` for each y from `first` to `last`.
template <typename Load, typename Store>
__device__ void sum_downwards(int first, int last, Load load, Store store) {
  unsigned sum = 0;
  for (int start = first; start <= last; start += kLoadsInFlight) {
    unsigned terms[kLoadsInFlight];
#pragma unroll
    for (int step = 0; step < kLoadsInFlight; ++step) {
      terms[step] = start + step <= last ? load(start + step) : 0;
    }
#pragma unroll
    for (int step = 0; step < kLoadsInFlight; ++step) {
      sum += terms[step];
      if (start + step <= last) {
        store(start + step, sum);
      }
    }
  }
}

/// Turns row sums into integrals, in place: a thread for each column of each level and table.
__global__ void __launch_bounds__(kColumnThreads) sum_columns(PassArguments args) {
  if (thread_index() >= args.pass.columns) {
    return;
  }
  const PackedLevel level =
      level_of<&PackedLevel::first_column>(args.levels, args.pass.levels.count, thread_index());
  unsigned* column = (blockIdx.y == 0 ? args.tables.sums : args.tables.squares) + level.offset +
                     (thread_index() - level.first_column);
  sum_downwards(
      1, level.height, [&](int y) { return column[y * level.pitch]; },
      [&](int y, unsigned sum) { column[y * level.pitch] = sum; });
}

/// A tilted entry is the row sums along its triangle's right edge, less those along its left edge.
/// Each is a prefix sum down a diagonal, and the right edges must be done first.
template <bool RightEdge>
__global__ void __launch_bounds__(kColumnThreads) sum_diagonals(PassArguments args) {
  if (thread_index() >= args.pass.diagonals) {
    return;
  }
  const PackedLevel level =
      level_of<&PackedLevel::first_diagonal>(args.levels, args.pass.levels.count, thread_index());
  const int diagonal = thread_index() - level.first_diagonal;
  const unsigned* row_sums = args.tables.sums + level.offset;
  unsigned* tilted = args.tables.tilted + level.offset;
  if constexpr (RightEdge) {
    sum_downwards(
        0, min(diagonal, level.height),
        [&](int y) { return row_sums[y * level.pitch + min(diagonal - y, level.width)]; },
        [&](int y, unsigned sum) {
          if (diagonal - y <= level.width) {
            tilted[y * level.pitch + diagonal - y] = sum;
          }
        });
  } else {
    const int top_x = diagonal - level.height;
    sum_downwards(
        max(1, 1 - top_x), min(level.height, level.width - top_x),
        [&](int y) { return row_sums[y * level.pitch + top_x + y - 1]; },
        // Nothing contends: an atomic just spares the thread the wait for the old value.
        [&](int y, unsigned sum) { atomicSub(&tilted[y * level.pitch + top_x + y], sum); });
  }
}

unsigned blocks_for(int threads, int per_block) {
  return (threads + per_block - 1) / per_block;
}

unsigned* table_if(bool wanted, DeviceBuffer<unsigned>& buffer, int entries) {
  buffer.reserve(wanted ? entries : 0);
  return wanted ? buffer.data() : nullptr;
}

}  // namespace

FlatTables Pyramid::build(const DeviceLuma& source, const DeviceLayout& layout,
                          const gpu::PyramidPass& pass, TableChoice choice, const Stream& stream) {
  pixels_.reserve(pass.entries);
  const PassArguments args{
      layout.levels.data() + pass.levels.first,
      pass,
      {table_if(true, sums_, pass.entries), table_if(choice.squares, squares_, pass.entries),
       table_if(choice.tilted, tilted_, pass.entries)}};

  const unsigned row_blocks = blocks_for(pass.rows, kRowThreads / kLanes);
  resize_and_sum_rows<<<row_blocks, kRowThreads, 0, stream.get()>>>(
      args, source, layout.taps.data(), pixels_.data());
  if (choice.tilted) {
    const unsigned blocks = blocks_for(pass.diagonals, kColumnThreads);
    sum_diagonals<true><<<blocks, kColumnThreads, 0, stream.get()>>>(args);
    sum_diagonals<false><<<blocks, kColumnThreads, 0, stream.get()>>>(args);
  }
  const dim3 column_blocks(blocks_for(pass.columns, kColumnThreads), choice.squares ? 2 : 1);
  sum_columns<<<column_blocks, kColumnThreads, 0, stream.get()>>>(args);
  check(cudaGetLastError(), "starting the pyramid");
  return args.tables;
}

}  // namespace facetrackd::cuda
