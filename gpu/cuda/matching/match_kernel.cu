#include "gpu/cuda/matching/cuda_matcher.h"

#include "gpu/cuda/matching/search_patches.cuh"
#include "gpu/cuda/warp.cuh"

namespace facetrackd::cuda {
namespace {

using namespace matching;

constexpr int kWarps = kMatchThreads / kLanes;
constexpr int kPitch = SearchPatches::kPitch;
constexpr int kColumnWords = kWindowSide / 4;

/// Room for a T that the block copies as words, since it comes from or goes to the host's memory.
template <typename T>
struct alignas(T) Words {
  unsigned words[sizeof(T) / 4];

  __device__ T& value() { return *reinterpret_cast<T*>(words); }

  __device__ void copy_from(const Words& other) {
    for (unsigned word = threadIdx.x; word < sizeof(T) / 4; word += kMatchThreads) {
      words[word] = other.words[word];
    }
  }
};

struct SharedState {
  Words<DeviceSearch> job;
  Words<Match> match;
  SearchPatches patches;
  // Four rows of a column in each word. The target is raised by 128, so that its bytes have no
  // sign.
  unsigned target[kChannels][kColumnWords][kWindowSide];
  unsigned weights[kColumnWords][kWindowSide];
  unsigned long long warp_ranks[kWarps];
};

/// One block's search, as SearchSteps. The block samples patches together; then each warp takes a
/// window, with a lane for each of its columns.
class BlockSearch {
 public:
  __device__ BlockSearch(const Tables& tables, SharedState& shared)
      : search_(shared.job.value().search),
        shares_channels_(search_.features == Features::kEdges &&
                         search_.illumination != Illumination::kModes),
        tables_(tables),
        shared_(shared) {}

  __device__ void run() {
    pack_columns();
    const bool moves = search_.radius > 0;
    const Window placed = moves ? best_half_cell_window(best_whole_cell_window()) : search_.start;
    const int sizes = moves && search_.refines_size ? 1 + kSizeProbes : 1;
    const auto sized = [&](int index) {
      return index == 0 ? placed : size_probe(placed, index - 1);
    };
    sample_patches(sizes, 0, sized);
    const int best = sizes == 1 ? 0 : index_in(least_rank(sizes, [&](int index) {
      return rank(cost_of(index, 0, 0, nullptr), 0, 0, index);
    }));
    if (warp_index() == 0) {
      Match& match = shared_.match.value();
      const int cost = cost_of(best, 0, 0, match.appearance.data());
      if (lane_index() == 0) {
        match.window = sized(best);
        match.cost = cost;
      }
    }
  }

 private:
  struct Found {
    Window window;
    int cost;
  };
  using Column = int[kWindowSide];

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  __device__ static bool has_column() { return lane_index() < kWindowSide; }
  __device__ static int column() { return min(lane_index(), kWindowSide - 1); }
  __device__ static int window_sum(int column_value) {
    return warp_sum(has_column() ? column_value : 0);
  }

  template <typename CentreOf>
  __device__ void sample_patches(int count, int margin, CentreOf centre_of) {
    rim_ = margin + 1;
    shared_.patches.sample(shared_.job.value().luma, shares_channels_ ? &tables_ : nullptr, count,
                           patch_side(margin), centre_of);
  }

  /// The barriers of the first sampling complete it.
  __device__ void pack_columns() const {
    static_assert(kChannels * kColumnWords * kWindowSide <= kMatchThreads);
    const int x = thread() % kWindowSide;
    const int word = thread() / kWindowSide % kColumnWords;
    const auto packed = [&](const auto* cells) {
      unsigned bytes = 0;
      for (int row = 0; row < 4; ++row) {
        bytes |= (cells[(4 * word + row) * kWindowSide + x] & 0xffU) << (8 * row);
      }
      return bytes;
    };
    const int channel = thread() / (kColumnWords * kWindowSide);
    if (channel < kChannels) {
      shared_.target[channel][word][x] =
          packed(&shared_.job.value().target[channel * kWindowCells]) ^ 0x80808080U;
    }
    if (channel == 0) {
      shared_.weights[word][x] = packed(tables_.weights.data());
    }
  }

  /// Cell (x, y) of the window that starts at `corner`, when the first plane holds greys.
  __device__ int lit_grey(int corner, int x, int y) const {
    const int grey = shared_.patches.planes[0][corner + y * kPitch + x];
    return search_.illumination == Illumination::kModes
               ? relit(grey, search_.relighting, x + 1, y + 1)
               : grey;
  }

  __device__ int relit_cell(int channel, int corner, int y) const {
    const auto shading = [&](int across, int down) {
      return tables_.log_of_grey[lit_grey(corner, column() + across, y + down)];
    };
    const int across = channel % 2;
    const int down = channel / 2;
    return channel == 0
               ? shading(0, 0)
               : tables_.root_of_step[abs(shading(across, down) - shading(-across, -down))];
  }

  __device__ static void remove_light(Column& cells, int column_sum) {
    int moment = 0;
#pragma unroll
    for (int y = 0; y < kWindowSide; ++y) {
      moment += cells[y] * legendre_1(y);
    }
    const int down = light_slope(window_sum(moment));
    const int across =
        light_at(light_slope(window_sum(column_sum * legendre_1(column()))), column());
#pragma unroll
    for (int y = 0; y < kWindowSide; ++y) {
      cells[y] -= across + light_at(down, y);
    }
  }

  /// This lane's share of one channel's cost.
  __device__ __forceinline__ int channel_cost(int channel, int corner,
                                              std::int8_t* appearance) const {
    Column cells;
    if (shares_channels_) {
#pragma unroll
      for (int y = 0; y < kWindowSide; ++y) {
        cells[y] = shared_.patches.planes[channel][corner + y * kPitch + column()];
      }
    } else {
#pragma unroll
      for (int y = 0; y < kWindowSide; ++y) {
        cells[y] = relit_cell(channel, corner, y);
      }
    }
    int sum = 0;
#pragma unroll
    for (const int cell : cells) {
      sum += cell;
    }
    const int mean = mean_of_cells(window_sum(sum));
    if (channel == 0 && search_.illumination == Illumination::kFit) {
      remove_light(cells, sum);
    }
    unsigned sizes = 0;
#pragma unroll
    for (const int cell : cells) {
      sizes = __sad(cell, mean, sizes);
    }
    // As `normalised`, scaled and raised so that the third byte is the result plus 128.
    const int gain = 16 * contrast_gain(channel, window_sum(static_cast<int>(sizes)));
    const int offset = (128 << 16) + (1 << 15) - mean * gain;
    const auto raised = [&](int y) {
      return min(max(cells[y] * gain + offset, 1 << 16), 255 << 16);
    };
    unsigned cost = 0;
#pragma unroll
    for (int y = 0; y < kWindowSide; y += 4) {
      const unsigned bytes = __byte_perm(__byte_perm(raised(y), raised(y + 1), 0x62),
                                         __byte_perm(raised(y + 2), raised(y + 3), 0x62), 0x5410);
      cost = __dp4a(__vabsdiffu4(bytes, shared_.target[channel][y / 4][column()]),
                    shared_.weights[y / 4][column()], cost);
      for (int row = 0; appearance != nullptr && has_column() && row < 4; ++row) {
        appearance[channel * kWindowCells + (y + row) * kWindowSide + column()] =
            static_cast<std::int8_t>((bytes >> (8 * row)) ^ 0x80);
      }
    }
    return static_cast<int>(cost);
  }

  __device__ int plain_cost(int corner, std::int8_t* appearance) const {
    int cost = 0;
    for (int cell = lane_index(); cell < kWindowCells; cell += kLanes) {
      const int value = plain_cell(lit_grey(corner, cell % kWindowSide, cell / kWindowSide));
      cost += abs(value - shared_.job.value().target[cell]);
      if (appearance != nullptr) {
        appearance[cell] = static_cast<std::int8_t>(value);
        appearance[kWindowCells + cell] = appearance[2 * kWindowCells + cell] = 0;
      }
    }
    return kPlainWeight * warp_sum(cost);
  }

  /// The cost of the window so many cells from a patch's centre. It also fills `appearance`, if
  /// given.
  __device__ __forceinline__ int cost_of(int patch, int across, int down,
                                         std::int8_t* appearance) const {
    const int corner = SearchPatches::first_cell(patch) + (rim_ + down) * kPitch + rim_ + across;
    if (search_.features == Features::kGrey) {
      return plain_cost(corner, appearance);
    }
    int cost = 0;
#pragma unroll 1
    for (int channel = 0; channel < kChannels; ++channel) {
      cost += channel_cost(channel, corner, appearance);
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
    sample_patches(1, search_.radius + 1, [&](int /*patch*/) { return search_.start; });
    OffsetGrid grid = coarse_grid(search_.radius);
    std::uint64_t best = 0;
#pragma unroll 1
    for (int level = 0; level < 2; ++level) {
      best = least_rank(grid.count(), [&](int index) {
        const int x = grid.x(index);
        const int y = grid.y(index);
        return level == 0 && search_.barred.has(index)
                   ? ~std::uint64_t{0}
                   : rank(cost_of(0, x, y, nullptr), x, y, index);
      });
      grid = grid_around(grid.x(index_in(best)), grid.y(index_in(best)));
    }
    return {search_.start.moved_by_half_cells(2 * grid.centre_x, 2 * grid.centre_y),
            cost_in(best, grid.centre_x, grid.centre_y)};
  }

  __device__ Window best_half_cell_window(const Found& whole) {
    sample_patches(kHalfCellPatches, 1,
                   [&](int patch) { return half_cell_patch(whole.window, patch); });
    const std::uint64_t least = least_rank(kHalfCellProbes, [&](int index) {
      const HalfCellProbe probe = half_cell_probe(index);
      return rank(cost_of(probe.patch, probe.x, probe.y, nullptr), 0, 0, index);
    });
    const HalfCellProbe best = half_cell_probe(index_in(least));
    return cost_in(least, 0, 0) < whole.cost ? half_cell_patch(whole.window, best.patch)
                                                   .moved_by_half_cells(2 * best.x, 2 * best.y)
                                             : whole.window;
  }

  const Search& search_;
  bool shares_channels_;
  int rim_ = 0;  ///< from the corner of a patch to that of its central window
  const Tables& tables_;
  SharedState& shared_;
};

__global__ void __launch_bounds__(kMatchThreads, 2)
    match_faces(const Words<DeviceSearch>* searches, const Tables* tables, Words<Match>* matches) {
  __shared__ SharedState shared;
  shared.job.copy_from(searches[blockIdx.x]);
  __syncthreads();
  if (DeviceSearch& job = shared.job.value(); job.search.target == nullptr) {
    for (unsigned cell = threadIdx.x; cell < job.target.size(); cell += kMatchThreads) {
      job.target[cell] = 0;
    }
  }
  __syncthreads();
  BlockSearch(*tables, shared).run();
  __syncthreads();
  matches[blockIdx.x].copy_from(shared.match);
}

}  // namespace

void launch_matching(const DeviceSearch* searches, int count, const Tables* tables, Match* matches,
                     const Stream& stream) {
  match_faces<<<count, kMatchThreads, 0, stream.get()>>>(
      reinterpret_cast<const Words<DeviceSearch>*>(searches), tables,
      reinterpret_cast<Words<Match>*>(matches));
  check(cudaGetLastError(), "starting the matcher");
}

}  // namespace facetrackd::cuda
