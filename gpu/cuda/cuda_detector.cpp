#include "gpu/cuda/cuda_detector.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "detection/grouping.h"

namespace facetrackd::cuda {
namespace {

constexpr std::size_t kKeptPlans = 8;
constexpr std::size_t kUsualHits = 60'000;
constexpr unsigned kUsualCandidates = 120'000;
constexpr std::size_t kCountEntries = sizeof(ScanCounts) / sizeof(gpu::Hit);
/// This many entries come back with the count, so that most frames need one copy.
constexpr std::size_t kFirstHits = 2048;

}  // namespace

CudaDetector::CudaDetector(std::shared_ptr<const DeviceCascade> cascade,
                           const ScanSettings& settings, gpu::Pool<ScanWorkspace>& workspaces,
                           std::int64_t pass_bytes)
    : cascade_(std::move(cascade)),
      settings_(settings),
      workspaces_(workspaces),
      pass_bytes_(pass_bytes) {}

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
  DeviceLayout layout(gpu::lay_out_pyramid(image, levels, cascade_->shapes(), pass_bytes_));
  return plans_.emplace_back(
      std::make_shared<const Plan>(Plan{image, std::move(levels), std::move(layout)}));
}

ScanCounts CudaDetector::scan(const DeviceLuma& luma, const Plan& plan,
                              ScanWorkspace& workspace) const {
  const Stream& stream = workspace.stream;
  const ScanLists lists{reinterpret_cast<ScanCounts*>(workspace.hits.data()),
                        workspace.hits.data() + kCountEntries,
                        workspace.hits.capacity() - kCountEntries, workspace.candidates.data(),
                        static_cast<unsigned>(workspace.candidates.capacity())};
  for (const gpu::PyramidPass& pass : plan.layout.passes) {
    build_pyramid(luma, plan.layout, pass, workspace.pyramid.data(), lists.counts, stream);
    cascade_->scan({.levels = plan.layout.levels.data(),
                    .pass = pass,
                    .pixels = workspace.pyramid.data(),
                    .first_failures = workspace.first_failures.data(),
                    .spare_tables = workspace.spare_tables.data(),
                    .lists = lists},
                   settings_.min_contrast, stream);
  }
  stream.copy(workspace.first_hits.data(), workspace.hits.data(), kCountEntries + kFirstHits);
  stream.wait();
  ScanCounts counts{};
  std::memcpy(&counts, workspace.first_hits.data(), sizeof counts);
  return counts;
}

std::vector<gpu::Hit> CudaDetector::find_hits(const DeviceLuma& luma, const Plan& plan) const {
  if (plan.levels.empty()) {
    return {};
  }
  const auto workspace = workspaces_.lease();
  for (const gpu::PyramidPass& pass : plan.layout.passes) {
    workspace->pyramid.reserve(pass.bytes);
    workspace->first_failures.reserve(pass.failure_words);
  }
  workspace->spare_tables.reserve(cascade_->spare_words());
  workspace->first_hits.reserve(kCountEntries + kFirstHits);
  ScanCounts counts{kUsualHits, kUsualCandidates};
  do {
    workspace->hits.reserve(std::bit_ceil(kCountEntries + counts.hits));
    workspace->candidates.reserve(std::bit_ceil(counts.most_candidates));
    counts = scan(luma, plan, *workspace);
  } while (kCountEntries + counts.hits > workspace->hits.capacity() ||
           counts.most_candidates > workspace->candidates.capacity());

  if (const gpu::Hit* first = workspace->first_hits.data() + kCountEntries;
      counts.hits <= kFirstHits) {
    return {first, first + counts.hits};
  }
  std::vector<gpu::Hit> hits(counts.hits);
  workspace->stream.copy(hits.data(), workspace->hits.data() + kCountEntries, counts.hits);
  workspace->stream.wait();
  return hits;
}

std::vector<Detection> CudaDetector::detect(const Frame& frame) const {
  device_.select();
  const std::shared_ptr<const Plan> plan = plan_for(frame.size());
  std::vector<Box> boxes;
  for (const gpu::Hit& hit : find_hits(luma_of(frame), *plan)) {
    boxes.push_back(plan->levels[hit.level].box_at(hit.column, hit.row));
  }
  return group_hits(std::move(boxes), settings_.min_neighbors, frame.size());
}

}  // namespace facetrackd::cuda
