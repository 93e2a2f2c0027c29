#pragma once

#include <optional>

namespace facetrackd::gpu {

struct PciAddress {
  int domain = 0;
  int bus = 0;
  int device = 0;
};

/// What an NVIDIA board has used since its driver was loaded, if NVML can tell.
std::optional<double> joules_used(PciAddress address);

}  // namespace facetrackd::gpu
