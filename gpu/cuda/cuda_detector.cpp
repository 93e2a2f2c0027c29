#include "gpu/cuda/cuda_detector.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "detection/grouping.h"

namespace facetrackd::cuda {
namespace {

constexpr std::size_t kKeptPlans = 8;
constexpr std::size_t kUsualHitCapacity = 1 << 16;
/// This many entries come back with the count, so that most frames need one copy.
constexpr std::size_t kFirstHits = 2048;

}  // namespace

CudaDetector::CudaDetector(std::shared_ptr<const DeviceCascade> cascade,
                           const ScanSettings& settings, gpu::Pool<ScanWorkspace>& workspaces,
                           std::int64_t pass_entries)
    : cascade_(std::move(cascade)),
      settings_(settings),
      workspaces_(workspaces),
      pass_entries_(pass_entries) {}

std::shared_ptr<const CudaDetector::Plan> CudaDetector::plan_for(Size image) const {
  const std::scoped_lock lock(plans_mutex_);
  const auto kept = std::ranges::find(plans_, image, [](const auto& plan) { return plan->image; });
  if (kept != plans_.end()) {
    return *kept;
  }
  if (plans_.size() == kKeptPlans) {
    plans_.pop_front();
  }
  std::vector<Level> levels = plan_scan(image, cascade_->window(), settings_);
  DeviceLayout layout(gpu::lay_out_pyramid(image, levels, cascade_->shapes(), pass_entries_));
  return plans_.emplace_back(
      std::make_shared<const Plan>(Plan{image, std::move(levels), std::move(layout)}));
}

/// Returns how many hits there are, which may be more than were stored.
std::size_t CudaDetector::scan(const DeviceLuma& luma, const Plan& plan,
                               ScanWorkspace& workspace) const {
  const Stream& stream = workspace.stream;
  const HitList list{reinterpret_cast<unsigned long long*>(workspace.hits.data()),
                     workspace.hits.data() + 1, workspace.hits.capacity() - 1};
  check(cudaMemsetAsync(list.count, 0, sizeof *list.count, stream.get()), "clearing the hits");
  for (const gpu::PyramidPass& pass : plan.layout.passes) {
    const FlatTables tables =
        workspace.pyramid.build(luma, plan.layout, pass, cascade_->table_choice(), stream);
    cascade_->scan(plan.layout, pass, tables, settings_.min_contrast, list, stream);
  }
  stream.copy(workspace.first_hits.data(), workspace.hits.data(), kFirstHits);
  stream.wait();
  return std::bit_cast<unsigned long long>(workspace.first_hits.data()[0]);
}

std::vector<gpu::Hit> CudaDetector::find_hits(const DeviceLuma& luma, const Plan& plan) const {
  const auto workspace = workspaces_.lease();
  workspace->hits.reserve(kUsualHitCapacity);
  workspace->first_hits.reserve(kFirstHits);
  const std::size_t count = scan(luma, plan, *workspace);
  if (count < kFirstHits) {
    return {workspace->first_hits.data() + 1, workspace->first_hits.data() + 1 + count};
  }
  if (count >= workspace->hits.capacity()) {
    workspace->hits.reserve(count + count / 4);
    scan(luma, plan, *workspace);
  }
  std::vector<gpu::Hit> hits(count);
  workspace->stream.copy(hits.data(), workspace->hits.data() + 1, count);
  workspace->stream.wait();
  return hits;
}

std::vector<Detection> CudaDetector::detect(const Frame& frame) const {
  const std::shared_ptr<const Plan> plan = plan_for(frame.size());
  std::vector<Box> boxes;
  for (const gpu::Hit& hit : find_hits(luma_of(frame), *plan)) {
    boxes.push_back(plan->levels[hit.level].box_at(hit.column, hit.row));
  }
  return group_hits(std::move(boxes), settings_.min_neighbors, frame.size());
}

}  // namespace facetrackd::cuda
