#include "daemon/pipeline/open_backend.h"

#include <spdlog/spdlog.h>

#include "gpu/cuda_backend.h"

namespace facetrackd {
namespace {

std::unique_ptr<Backend> best_backend() {
  try {
    return make_cuda_backend();
  } catch (const BackendError& error) {
    spdlog::info("not using CUDA: {}", error.what());
    return make_reference_backend();
  }
}

std::unique_ptr<Backend> make_backend(BackendChoice choice) {
  switch (choice) {
    case BackendChoice::kCuda:
      return make_cuda_backend();
    case BackendChoice::kReference:
      return make_reference_backend();
    case BackendChoice::kAuto:
      break;
  }
  return best_backend();
}

}  // namespace

std::unique_ptr<Backend> open_backend(BackendChoice choice) {
  std::unique_ptr<Backend> backend = make_backend(choice);
  spdlog::info("back end: {}", backend->description());
  return backend;
}

}  // namespace facetrackd
