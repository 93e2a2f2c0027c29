#pragma once

#include <memory>

#include "detection/window_scorer.h"
#include "gpu/cuda/device_cascade.h"

namespace facetrackd::cuda {

std::unique_ptr<WindowScorer> make_cuda_scorer(std::shared_ptr<const DeviceCascade> cascade);

}  // namespace facetrackd::cuda
