#pragma once

#include "gpu/cuda/match_kernel.h"

namespace facetrackd::cuda {

class CudaMatcher final : public Matcher {
 public:
  std::vector<Match> match(std::span<const Search> searches) override;

 private:
  /// Every camera's next frame waits for this, so it goes ahead of the scans.
  Stream stream_{Stream::Priority::kUrgent};
  DeviceBuffer<matching::Tables> tables_ = upload(std::span(&matching::tables(), 1));
  PinnedBuffer<DeviceSearch> staged_searches_;
  DeviceBuffer<DeviceSearch> searches_;
  DeviceBuffer<Match> matches_;
  PinnedBuffer<Match> staged_matches_;
};

}  // namespace facetrackd::cuda
