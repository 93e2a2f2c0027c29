#pragma once

#include "gpu/cuda/device_frame.h"
#include "gpu/cuda/runtime.h"
#include "tracking/matching/match_arithmetic.h"

namespace facetrackd::cuda {

struct DeviceSearch {
  DeviceLuma luma;
  Search search;      ///< whose pointers cannot be followed on the GPU
  Appearance target;  ///< not written if the search has none
};

/// Starts all the searches in one launch.
void launch_matching(const DeviceSearch* searches, int count, const matching::Tables* tables,
                     Match* matches, const Stream& stream);

class CudaMatcher final : public Matcher {
 public:
  std::span<const Match> match_in_place(std::span<const Search> searches) override;

 private:
  HomeDevice device_;
  /// Every camera's next frame waits for this, so it goes ahead of the scans.
  Stream stream_{Stream::Priority::kUrgent};
  DeviceBuffer<matching::Tables> tables_ = upload(std::span(&matching::tables(), 1));
  // The kernel reads and writes these in place, which is quicker than two more copies.
  PinnedBuffer<DeviceSearch> searches_;
  PinnedBuffer<Match> matches_;
};

}  // namespace facetrackd::cuda
