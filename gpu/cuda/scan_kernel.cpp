#include "gpu/cuda/scan_kernel.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "gpu/shared_library.h"

namespace facetrackd::cuda {
namespace {

/// Before CUDA 12.8 only the driver's interface can load machine code.
struct Driver {
  gpu::SharedLibrary library{{"libcuda.so.1"}};
  decltype(&cuGetErrorString) error_string = FACETRACKD_FIND(library, cuGetErrorString);
  decltype(&cuModuleLoadData) load_module = FACETRACKD_FIND(library, cuModuleLoadData);
  decltype(&cuModuleUnload) unload_module = FACETRACKD_FIND(library, cuModuleUnload);
  decltype(&cuModuleGetFunction) get_function = FACETRACKD_FIND(library, cuModuleGetFunction);
  decltype(&cuFuncSetAttribute) set_attribute = FACETRACKD_FIND(library, cuFuncSetAttribute);
  decltype(&cuLaunchKernel) launch = FACETRACKD_FIND(library, cuLaunchKernel);
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

void check_driver(CUresult result, std::string_view doing) {
  if (result != CUDA_SUCCESS) {
    const char* text = nullptr;
    driver().error_string(result, &text);
    throw BackendError(
        fmt::format("CUDA failed while {}: {}", doing, text != nullptr ? text : "unknown error"));
  }
}

/// The driver needs the device's context on this thread, which the runtime binds only lazily.
void bind_context() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the device");
  check(cudaSetDevice(device), "selecting the device");
}

}  // namespace

void ScanKernel::Unload::operator()(CUmodule module) const {
  driver().unload_module(module);
}

ScanKernel::ScanKernel(Module module, CUfunction function, int shared_bytes)
    : module_(std::move(module)), function_(function) {
  check_driver(driver().set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      shared_bytes),
               "reserving shared memory");
}

ScanKernel ScanKernel::built_in(const void* kernel, int shared_bytes) {
  CUfunction function = nullptr;
  check(cudaGetFuncBySymbol(&function, kernel), "loading the cascade kernel");
  return {nullptr, function, shared_bytes};
}

ScanKernel ScanKernel::from_machine_code(const std::string& code, const char* name,
                                         int shared_bytes) {
  bind_context();
  CUmodule loaded = nullptr;
  check_driver(driver().load_module(&loaded, code.data()), "loading the compiled cascade");
  Module module(loaded);
  CUfunction function = nullptr;
  check_driver(driver().get_function(&function, loaded, name), "loading the compiled cascade");
  return {std::move(module), function, shared_bytes};
}

void ScanKernel::launch(ScanArguments arguments, LaunchShape shape, const Stream& stream) const {
  std::array<void*, 1> parameters{&arguments};
  check_driver(
      driver().launch(function_, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes,
                      stream.get(), parameters.data(), nullptr),
      "starting the cascade");
}

}  // namespace facetrackd::cuda
