#include "daemon/pipeline/open_backend.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "gpu/cuda_backend.h"
#include "tracking/spread_backend.h"

namespace facetrackd {
namespace {

std::unique_ptr<Backend> open_gpus(const EngineSettings& settings, Waiting waiting) {
  std::vector<std::unique_ptr<Backend>> gpus;
  for (const int device : settings.devices.empty() ? std::vector{0} : settings.devices) {
    gpus.push_back(make_cuda_backend({.device = device,
                                      .threads = settings.threads,
                                      .serves_cameras = waiting == Waiting::kSleep}));
  }
  return spread_over(std::move(gpus));
}

std::unique_ptr<Backend> make_backend(const EngineSettings& settings, Waiting waiting) {
  const bool is_on_host =
      settings.backend == BackendChoice::kCpu || settings.backend == BackendChoice::kReference;
  if (is_on_host && !settings.devices.empty()) {
    throw BackendError("GPUs are named as devices, but this back end uses none");
  }
  if (settings.backend == BackendChoice::kCpu) {
    return make_cpu_backend(settings.threads);
  }
  if (settings.backend == BackendChoice::kReference) {
    return make_reference_backend(settings.threads);
  }
  try {
    return open_gpus(settings, waiting);
  } catch (const BackendError& error) {
    if (settings.backend == BackendChoice::kCuda || !settings.devices.empty()) {
      throw;
    }
    spdlog::info("not using CUDA: {}", error.what());
    return make_cpu_backend(settings.threads);
  }
}

}  // namespace

std::unique_ptr<Backend> open_backend(const EngineSettings& settings, Waiting waiting) {
  std::unique_ptr<Backend> backend = make_backend(settings, waiting);
  spdlog::info("back end: {}", backend->description());
  return backend;
}

}  // namespace facetrackd
