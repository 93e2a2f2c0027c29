#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "detection/detector.h"
#include "detection/scan_plan.h"
#include "gpu/cuda/device_cascade.h"
#include "gpu/cuda/pyramid.h"
#include "gpu/pool.h"

namespace facetrackd::cuda {

/// What one frame in flight needs. All detectors share a few of these, however many cameras there
/// are.
struct ScanWorkspace {
  Stream stream;
  DeviceBuffer<std::uint8_t> pyramid;
  DeviceBuffer<unsigned> first_failures;
  DeviceBuffer<unsigned> spare_tables;
  DeviceBuffer<Candidate> candidates;
  DeviceBuffer<gpu::Hit> hits;  ///< after the ScanCounts, so that one copy fetches both
  PinnedBuffer<gpu::Hit> first_hits;
};

class CudaDetector final : public Detector {
 public:
  /// `pass_bytes` bounds a workspace's pyramid; a larger one is scanned in several passes.
  CudaDetector(std::shared_ptr<const DeviceCascade> cascade, const ScanSettings& settings,
               gpu::Pool<ScanWorkspace>& workspaces, std::int64_t pass_bytes);

  std::vector<Detection> detect(const Frame& frame) const override;

 private:
  struct Plan {
    Size image;
    std::vector<Level> levels;
    DeviceLayout layout;
  };

  std::shared_ptr<const Plan> plan_for(Size image) const;
  ScanCounts scan(const DeviceLuma& luma, const Plan& plan, ScanWorkspace& workspace) const;
  std::vector<gpu::Hit> find_hits(const DeviceLuma& luma, const Plan& plan) const;

  HomeDevice device_;
  std::shared_ptr<const DeviceCascade> cascade_;
  ScanSettings settings_;
  gpu::Pool<ScanWorkspace>& workspaces_;
  std::int64_t pass_bytes_;
  mutable std::mutex plans_mutex_;
  mutable std::deque<std::shared_ptr<const Plan>> plans_;  ///< for the latest picture sizes
};

}  // namespace facetrackd::cuda
