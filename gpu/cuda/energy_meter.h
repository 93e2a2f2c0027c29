#pragma once

#include <optional>

namespace facetrackd::cuda {

/// What the GPU's board has used since its driver loaded; nothing if NVML is missing or cannot say.
std::optional<double> joules_used(int device);

}  // namespace facetrackd::cuda
