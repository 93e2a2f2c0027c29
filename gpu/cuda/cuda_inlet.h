#pragma once

#include "detection/inlet.h"
#include "gpu/cuda/device_frame.h"

namespace facetrackd::cuda {

/// On the current device.
std::shared_ptr<Inlet> make_cuda_inlet(FrameUploader& uploader);

}  // namespace facetrackd::cuda
