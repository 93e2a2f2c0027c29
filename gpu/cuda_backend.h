#pragma once

#include <cstdint>
#include <memory>

#include "tracking/backend.h"

namespace facetrackd {

/// None of these changes a result.
struct CudaOptions {
  int device = 0;
  int threads = 0;         ///< that feed the GPU; 0 is enough to keep it busy
  bool sleeps = false;     ///< a thread that waits for the GPU; else it spins
  bool specialise = true;  ///< compile each model's first stages, if NVRTC is there
  /// Of the pyramid that each frame in flight holds at once.
  std::int64_t pass_bytes = std::int64_t{256} << 20;
};

/// Throws BackendError, saying why, if this build or this host cannot run CUDA.
std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& options = {});

}  // namespace facetrackd
