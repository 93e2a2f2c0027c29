#include "daemon/pipeline/open_backend.h"

#include <spdlog/spdlog.h>

#include "gpu/cuda_backend.h"

namespace facetrackd {
namespace {

std::unique_ptr<Backend> best_backend(int threads) {
  try {
    return make_cuda_backend({.threads = threads});
  } catch (const BackendError& error) {
    spdlog::info("not using CUDA: {}", error.what());
    return make_cpu_backend(threads);
  }
}

std::unique_ptr<Backend> make_backend(BackendChoice choice, int threads) {
  switch (choice) {
    case BackendChoice::kCuda:
      return make_cuda_backend({.threads = threads});
    case BackendChoice::kCpu:
      return make_cpu_backend(threads);
    case BackendChoice::kReference:
      return make_reference_backend(threads);
    case BackendChoice::kAuto:
      break;
  }
  return best_backend(threads);
}

}  // namespace

std::unique_ptr<Backend> open_backend(BackendChoice choice, int threads) {
  std::unique_ptr<Backend> backend = make_backend(choice, threads);
  spdlog::info("back end: {}", backend->description());
  return backend;
}

}  // namespace facetrackd
