#include "gpu/cuda/cuda_scorer.h"

#include <algorithm>

#include "gpu/cuda/device_cascade.h"
#include "gpu/cuda/device_frame.h"
#include "gpu/cuda/exact_window.cuh"
#include "gpu/cuda/integral_tables.cuh"
#include "gpu/pool.h"
#include "gpu/tile_shape.h"

namespace facetrackd::cuda {
namespace {

struct ScoreArguments {
  GreyView frame;
  CascadeTables cascade;
  FlatTest flat;
  gpu::TileShape shape;
  const Box* boxes;
  unsigned* tables;  ///< for each box
  WindowScore* scores;
};

/// The lanes take a tree each, and add the leaves in the reference's order.
__device__ double stage_total(const ExactWindow& window, gpu::PackedStage stage) {
  double total = 0;
  for (int first = 0; first < stage.tree_count; first += kLanes) {
    const int count = min(kLanes, stage.tree_count - first);
    const float leaf =
        lane_index() < count ? window.leaf(stage.first_tree + first + lane_index()) : 0;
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
  const Box box = args.boxes[blockIdx.x];
  unsigned* tables = args.tables + blockIdx.x * args.shape.tables * args.shape.table_words();
  unsigned sum = 0;
  unsigned squares = 0;
  TableBuilder<kLanes>(args.shape, tables).from_pixels([&](int x, int y) {
    const unsigned pixel = resized_pixel(args.frame, box, size, x, y);
    if (x > 0 && x < size.width - 1 && y > 0 && y < size.height - 1) {
      sum += pixel;
      squares += pixel * pixel;
    }
    return pixel;
  });
  const float normaliser =
      normaliser_of((size.width - 2) * (size.height - 2), warp_sum(static_cast<int>(sum)),
                    warp_sum(static_cast<int>(squares)), args.flat);
  const ExactWindow window{cascade, args.shape, tables, cascade.lbp ? 1 : normaliser};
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
  explicit CudaScorer(const Cascade& cascade)
      : cascade_(cascade, gpu::pack_cascade(cascade)), shape_(gpu::lone_window_shape(cascade)) {}

  std::vector<WindowScore> score(const Frame& frame, std::span<const Box> boxes) const override {
    device_.select();
    const DeviceLuma luma = luma_of(frame);
    const auto work = workspaces_.lease();
    work->boxes.reserve(kBoxesAtOnce);
    work->scores.reserve(kBoxesAtOnce);
    work->tables.reserve(kBoxesAtOnce * shape_.tables * shape_.table_words());
    std::vector<WindowScore> scores;
    while (!boxes.empty()) {
      const std::size_t count = std::min(boxes.size(), kBoxesAtOnce);
      std::ranges::copy(boxes.first(count), work->boxes.data());
      score_boxes<<<count, kLanes, 0, work->stream.get()>>>(
          {{luma.pixels, frame.size(), luma.pitch},
           cascade_.tables(),
           cascade_.flat_test(kMinContrast),
           shape_,
           work->boxes.data(),
           work->tables.data(),
           work->scores.data()});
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

  HomeDevice device_;
  ExactCascade cascade_;
  gpu::TileShape shape_;
  mutable gpu::Pool<Workspace> workspaces_{kMostCallers};
};

}  // namespace

std::unique_ptr<WindowScorer> make_cuda_scorer(const Cascade& cascade) {
  return std::make_unique<CudaScorer>(cascade);
}

}  // namespace facetrackd::cuda
