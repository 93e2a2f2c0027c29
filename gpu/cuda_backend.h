#pragma once

#include <cstdint>
#include <memory>

#include "tracking/backend.h"

namespace facetrackd {

/// None of these changes a result.
struct CudaOptions {
  int device = 0;
  int threads = 0;  ///< that feed the GPU; 0 is enough to keep it busy
  /// Then threads sleep while they wait for the GPU, to spare cores. Else they spin, to save time.
  bool serves_cameras = false;
  bool specialise = true;  ///< compile each model's first stages, if NVRTC is there
  /// Of the pyramid that each frame in flight holds at once.
  std::int64_t pass_bytes = std::int64_t{256} << 20;
};

/// Throws BackendError, saying why, if this build or this host cannot run CUDA.
std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& options = {});

/// Whether models can be compiled, which makes scans faster.
bool has_nvrtc();

}  // namespace facetrackd
