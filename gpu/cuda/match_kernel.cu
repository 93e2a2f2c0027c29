#include "gpu/cuda/match_kernel.h"

#include "gpu/cuda/warp.cuh"

namespace facetrackd::cuda {
namespace {

using namespace matching;

constexpr int kMatchThreads = 512;
constexpr int kWarps = kMatchThreads / kLanes;
constexpr int kMostProbes = probe_count(0);

/// With one more cell all round, which the edges need as neighbours.
constexpr int patch_side(int margin) {
  return kWindowSide + 2 * (margin + 1);
}

constexpr int kProbeSide = patch_side(0);
constexpr int kPatchCells =
    std::max(patch_side(kMaxSearchRadius + 1) * patch_side(kMaxSearchRadius + 1),
             kMostProbes * kProbeSide * kProbeSide);

struct SharedState {
  short channels[kChannels][kPatchCells];  ///< one large patch, or a small one for each probe
  std::int8_t target[kChannels * kWindowCells];
  std::uint8_t weights[kWindowCells];
  unsigned long long warp_ranks[kWarps];
};

/// One block's search. The block samples patches together; then each warp takes a window, with a
/// lane for each of its columns.
class BlockSearch {
 public:
  __device__ BlockSearch(const DeviceSearch& job, const Tables& tables, SharedState& shared)
      : luma_(job.luma),
        search_(job.search),
        fits_light_(job.search.illumination == Illumination::kFit),
        tables_(tables),
        shared_(shared) {}

  __device__ void run(Match& match) {
    for (int cell = thread(); cell < kChannels * kWindowCells; cell += kMatchThreads) {
      shared_.target[cell] = search_.target[cell];
      if (cell < kWindowCells) {
        shared_.weights[cell] = tables_.weights[cell];
      }
    }
    const Window best = search_.radius > 0 ? refine(best_whole_cell_window()) : search_.start;
    sample_patches(1, kProbeSide, [&](int /*patch*/) { return best; });
    if (warp_index() == 0) {
      const int cost = cost_of(kProbeSide + 1, kProbeSide, match.appearance.data());
      if (lane_index() == 0) {
        match.window = best;
        match.cost = cost;
      }
    }
  }

 private:
  struct Found {
    Window window;
    int cost;
  };

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }

  __device__ short sample_cell(const Window& centre, int across, int down) const {
    const int columns = taps_per_cell(centre.cell_width);
    const int rows = taps_per_cell(centre.cell_height);
    int sum = 0;
    for (int column = 0; column < columns; ++column) {
      const SampleTap x = sample_tap(centre.x + across * centre.cell_width, centre.cell_width,
                                     column, columns, luma_.width);
      for (int row = 0; row < rows; ++row) {
        sum += sample(luma_.pixels, luma_.pitch, x,
                      sample_tap(centre.y + down * centre.cell_height, centre.cell_height, row,
                                 rows, luma_.height));
      }
    }
    return tables_.log_of_grey[mean_grey(sum, columns * rows)];
  }

  /// Fills the channels with `count` square patches, one after another.
  template <typename CentreOf>
  __device__ void sample_patches(int count, int side, CentreOf centre_of) {
    const int cells = count * side * side;
    short* shading = shared_.channels[0];
    for (int cell = thread(); cell < cells; cell += kMatchThreads) {
      shading[cell] = sample_cell(centre_of(cell / (side * side)), cell % side - side / 2,
                                  cell / side % side - side / 2);
    }
    __syncthreads();
    // The outermost cells get edges that mean nothing, and that no window reads.
    for (int cell = side + thread(); cell < cells - side; cell += kMatchThreads) {
      shared_.channels[1][cell] = tables_.root_of_step[abs(shading[cell + 1] - shading[cell - 1])];
      shared_.channels[2][cell] =
          tables_.root_of_step[abs(shading[cell + side] - shading[cell - side])];
    }
    __syncthreads();
  }

  __device__ static bool has_column() { return lane_index() < kWindowSide; }
  __device__ static int column() { return min(lane_index(), kWindowSide - 1); }
  __device__ static int window_sum(int column_value) {
    return warp_sum(has_column() ? column_value : 0);
  }

  __device__ static void remove_light(int (&cells)[kWindowSide], int column_sum) {
    int first_moment = 0;
    int second_moment = 0;
#pragma unroll
    for (int y = 0; y < kWindowSide; ++y) {
      first_moment += cells[y] * legendre_1(y);
      second_moment += cells[y] * legendre_2(y);
    }
    const AxisLight down(window_sum(first_moment), window_sum(second_moment));
    const int across = AxisLight(window_sum(column_sum * legendre_1(column())),
                                 window_sum(column_sum * legendre_2(column())))
                           .at(column());
#pragma unroll
    for (int y = 0; y < kWindowSide; ++y) {
      cells[y] -= across + down.at(y);
    }
  }

  /// The cost of the window whose top-left cell is `first`. It also fills `appearance`, if given.
  __device__ __forceinline__ int cost_of(int first, int side, std::int8_t* appearance) const {
    int cost = 0;
#pragma unroll 1
    for (int channel = 0; channel < kChannels; ++channel) {
      int cells[kWindowSide];
      int sum = 0;
#pragma unroll
      for (int y = 0; y < kWindowSide; ++y) {
        cells[y] = shared_.channels[channel][first + y * side + column()];
        sum += cells[y];
      }
      const int mean = mean_of_cells(window_sum(sum));
      if (channel == 0 && fits_light_) {
        remove_light(cells, sum);
      }
      int sizes = 0;
#pragma unroll
      for (int& cell : cells) {
        cell -= mean;
        sizes += abs(cell);
      }
      const int gain = contrast_gain(channel, window_sum(sizes));
#pragma unroll
      for (int y = 0; y < kWindowSide; ++y) {
        const int cell = y * kWindowSide + column();
        const int value = normalised(cells[y], gain);
        cost += shared_.weights[cell] * abs(value - shared_.target[channel * kWindowCells + cell]);
        if (appearance != nullptr && has_column()) {
          appearance[channel * kWindowCells + cell] = static_cast<std::int8_t>(value);
        }
      }
    }
    return window_sum(cost);
  }

  /// The least `rank_of(index)` over `count` candidates, for every thread.
  template <typename RankOf>
  __device__ std::uint64_t least_rank(int count, RankOf rank_of) {
    unsigned long long least = ~0ULL;
    for (int index = warp_index(); index < count; index += kWarps) {
      least = min(least, static_cast<unsigned long long>(rank_of(index)));
    }
    if (lane_index() == 0) {
      shared_.warp_ranks[warp_index()] = least;
    }
    __syncthreads();
    for (const unsigned long long other : shared_.warp_ranks) {
      least = min(least, other);
    }
    __syncthreads();
    return least;
  }

  __device__ Found best_whole_cell_window() {
    const int side = patch_side(search_.radius + 1);
    sample_patches(1, side, [&](int /*patch*/) { return search_.start; });
    const int corner = (side - kWindowSide) / 2;
    OffsetGrid grid{0, 0, search_.radius / 2, 2};
    std::uint64_t best = 0;
#pragma unroll 1
    for (int level = 0; level < 2; ++level) {
      best = least_rank(grid.count(), [&](int index) {
        const int x = grid.x(index);
        const int y = grid.y(index);
        return rank(cost_of((corner + y) * side + corner + x, side, nullptr), x, y, index);
      });
      grid = {grid.x(index_in(best)), grid.y(index_in(best)), 1, 1};
    }
    return {search_.start.moved_by_half_cells(2 * grid.centre_x, 2 * grid.centre_y),
            cost_in(best, grid.centre_x, grid.centre_y)};
  }

  __device__ Window refine(Found best) {
#pragma unroll 1
    for (int round = 0; round < kRefinements; ++round) {
      const auto probe_at = [&](int index) { return probe(best.window, round, index); };
      sample_patches(probe_count(round), kProbeSide, probe_at);
      const std::uint64_t least = least_rank(probe_count(round), [&](int index) {
        const int first = (index * kProbeSide + 1) * kProbeSide + 1;
        return rank(cost_of(first, kProbeSide, nullptr), 0, 0, index);
      });
      if (cost_in(least, 0, 0) < best.cost) {
        best = {probe_at(index_in(least)), cost_in(least, 0, 0)};
      }
    }
    return best.window;
  }

  DeviceLuma luma_;
  const Search& search_;
  bool fits_light_;
  const Tables& tables_;
  SharedState& shared_;
};

__global__ void __launch_bounds__(kMatchThreads)
    match_faces(const DeviceSearch* searches, const Tables* tables, Match* matches) {
  __shared__ SharedState shared;
  BlockSearch(searches[blockIdx.x], *tables, shared).run(matches[blockIdx.x]);
}

}  // namespace

void launch_matching(const DeviceSearch* searches, int count, const Tables* tables, Match* matches,
                     const Stream& stream) {
  match_faces<<<count, kMatchThreads, 0, stream.get()>>>(searches, tables, matches);
  check(cudaGetLastError(), "starting the matcher");
}

}  // namespace facetrackd::cuda
