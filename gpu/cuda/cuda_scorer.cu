#include "gpu/cuda/cuda_scorer.h"

#include <algorithm>
#include <utility>

#include "gpu/cuda/device_frame.h"
#include "gpu/cuda/exact_window.cuh"
#include "gpu/pool.h"

namespace facetrackd::cuda {
namespace {

struct ScoreArguments {
  GreyView frame;
  CascadeTables cascade;
  FlatTest flat;
  bool has_tilted;
  const Box* boxes;
  unsigned* tables;  ///< an upright and a tilted one for each box
  WindowScore* scores;
};

struct InnerSums {
  unsigned sum = 0;
  unsigned squares = 0;
};

/// Resizes the box and integrates it. Returns the sums within its one-pixel border.
__device__ InnerSums integrate_box(GreyView frame, Box box, Size window, unsigned* table) {
  const int pitch = window.width + 1;
  for (int x = lane_index(); x < pitch; x += kLanes) {
    table[x] = 0;
  }
  InnerSums inner;
  for (int y = 0; y < window.height; ++y) {
    unsigned carried = 0;
    for (int x = lane_index(); x - lane_index() < pitch; x += kLanes) {
      const unsigned pixel = x > 0 && x < pitch ? resized_pixel(frame, box, window, x - 1, y) : 0;
      const unsigned row_sum = carried + warp_running_sum(pixel);
      carried = __shfl_sync(kAllLanes, row_sum, kLanes - 1);
      if (x < pitch) {
        table[(y + 1) * pitch + x] = table[y * pitch + x] + row_sum;
      }
      if (x > 1 && x < window.width && y > 0 && y < window.height - 1) {
        inner = {inner.sum + pixel, inner.squares + pixel * pixel};
      }
    }
  }
  __syncwarp();
  return {static_cast<unsigned>(warp_sum(static_cast<int>(inner.sum))),
          static_cast<unsigned>(warp_sum(static_cast<int>(inner.squares)))};
}

/// Each entry is the triangle above it, summed row by row from the upright table.
__device__ void integrate_tilted_box(const unsigned* upright, Size window, unsigned* tilted) {
  const int pitch = window.width + 1;
  for (int entry = lane_index(); entry < pitch * (window.height + 1); entry += kLanes) {
    unsigned sum = 0;
    for (int row = entry / pitch - 1, reach = 0; row >= 0; --row, ++reach) {
      const int left = max(entry % pitch - 1 - reach, 0);
      const int right = min(entry % pitch + reach, window.width);
      sum += corner_sum(upright + row * pitch, left, right, pitch + left, pitch + right);
    }
    tilted[entry] = sum;
  }
  __syncwarp();
}

/// The lanes take a tree each, and add the leaves in the reference's order.
__device__ double stage_total(const ExactWindow& window, gpu::PackedStage stage) {
  double total = 0;
  for (int first = 0; first < stage.tree_count; first += kLanes) {
    const int count = min(kLanes, stage.tree_count - first);
    const float leaf = lane_index() < count ? window.leaf(stage.first_tree + first + lane_index()) : 0;
    for (int lane = 0; lane < count; ++lane) {
      total += __shfl_sync(kAllLanes, leaf, lane);
    }
  }
  return total;
}

/// A warp for each box.
__global__ void __launch_bounds__(kLanes) score_boxes(const ScoreArguments args) {
  const CascadeTables& cascade = args.cascade;
  const Size size{cascade.window_width, cascade.window_height};
  const int entries = (size.width + 1) * (size.height + 1);
  unsigned* upright = args.tables + 2 * entries * blockIdx.x;
  const InnerSums inner = integrate_box(args.frame, args.boxes[blockIdx.x], size, upright);
  if (args.has_tilted) {
    integrate_tilted_box(upright, size, upright + entries);
  }
  const int area = (size.width - 2) * (size.height - 2);
  const ExactWindow window{cascade, upright, upright + entries, size.width + 1,
                           cascade.lbp ? 1 : normaliser_of(area, inner.sum, inner.squares, args.flat)};
  WindowScore score{window.normaliser == kFlat ? WindowScorer::kFlatScore.stages : 0, 0};
  while (score.stages >= 0 && score.stages < cascade.stage_count && score.margin >= 0) {
    score.margin =
        stage_total(window, cascade.stages[score.stages]) - cascade.stage_thresholds[score.stages];
    score.stages += score.margin >= 0 ? 1 : 0;
  }
  if (lane_index() == 0) {
    args.scores[blockIdx.x] = score;
  }
}

class CudaScorer final : public WindowScorer {
 public:
  explicit CudaScorer(std::shared_ptr<const DeviceCascade> cascade) : cascade_(std::move(cascade)) {}

  std::vector<WindowScore> score(const Frame& frame, std::span<const Box> boxes) const override {
    const DeviceLuma luma = luma_of(frame);
    const Size window = cascade_->window();
    const auto work = workspaces_.lease();
    work->boxes.reserve(kBoxesAtOnce);
    work->scores.reserve(kBoxesAtOnce);
    work->tables.reserve(2 * kBoxesAtOnce * (window.width + 1) * (window.height + 1));
    std::vector<WindowScore> scores;
    while (!boxes.empty()) {
      const std::size_t count = std::min(boxes.size(), kBoxesAtOnce);
      std::ranges::copy(boxes.first(count), work->boxes.data());
      score_boxes<<<count, kLanes, 0, work->stream.get()>>>(
          {{luma.pixels, frame.size(), luma.pitch}, cascade_->exact_tables(),
           cascade_->flat_test(kMinContrast), cascade_->table_choice().tilted, work->boxes.data(),
           work->tables.data(), work->scores.data()});
      check(cudaGetLastError(), "starting the gate");
      work->stream.wait();
      scores.insert(scores.end(), work->scores.data(), work->scores.data() + count);
      boxes = boxes.subspan(count);
    }
    return scores;
  }

 private:
  static constexpr std::size_t kBoxesAtOnce = 320;
  static constexpr std::size_t kMostCallers = 4;

  struct Workspace {
    Stream stream{Stream::Priority::kUrgent};
    PinnedBuffer<Box> boxes;
    PinnedBuffer<WindowScore> scores;
    DeviceBuffer<unsigned> tables;
  };

  std::shared_ptr<const DeviceCascade> cascade_;
  mutable gpu::Pool<Workspace> workspaces_{kMostCallers};
};

}  // namespace

std::unique_ptr<WindowScorer> make_cuda_scorer(std::shared_ptr<const DeviceCascade> cascade) {
  return std::make_unique<CudaScorer>(std::move(cascade));
}

}  // namespace facetrackd::cuda
