#include "gpu/cuda_backend.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "gpu/cuda/cuda_detector.h"
#include "gpu/cuda/cuda_inlet.h"
#include "gpu/cuda/cuda_matcher.h"
#include "gpu/cuda/cuda_scorer.h"
#include "gpu/cuda/energy_meter.h"

namespace facetrackd {
namespace cuda {
namespace {

constexpr int kOldestArchitecture = 75;
/// Enough for one frame's upload, another's resize and others' cascades to overlap.
constexpr int kFramesInFlight = 8;
/// Planning and judging a face takes the host longer than matching it takes the GPU.
constexpr int kMatchingThreads = 8;

cudaDeviceProp open_device(const CudaOptions& options) {
  if (options.serves_cameras) {
    // By default streams share 8 queues, and a camera's frame would wait behind another's scan.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  }
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw BackendError("no NVIDIA driver is installed");
  }
  int count = 0;
  check(cudaGetDeviceCount(&count), "looking for GPUs");
  if (options.device >= count) {
    throw BackendError(fmt::format("there is no GPU {}: this host has {}, numbered from 0",
                                   options.device, count));
  }
  check(cudaSetDevice(options.device), "opening the GPU");
  check(cudaSetDeviceFlags(options.serves_cameras ? cudaDeviceScheduleBlockingSync
                                                  : cudaDeviceScheduleAuto),
        "opening the GPU");
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, options.device), "opening the GPU");
  if (10 * device.major + device.minor < kOldestArchitecture) {
    throw BackendError(fmt::format("the {} has compute capability {}.{}, and 7.5 is needed",
                                   device.name, device.major, device.minor));
  }
  return device;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const CudaOptions& options)
      : options_(options), device_(open_device(options)) {
    try {
      if (options.specialise) {
        compiler_.emplace(gpu::ProgramCache(gpu::ProgramCache::default_folder()));
      }
    } catch (const BackendError& error) {
      spdlog::warn("NVRTC is missing, so the slower table-driven kernels serve: {}", error.what());
    }
  }

  std::string description() const override { return fmt::format("cuda ({})", device_.name); }

  /// While some threads wait for the GPU, others fill frames and group hits.
  Parallelism parallelism() const override {
    const int threads = options_.threads > 0 ? options_.threads : kFramesInFlight;
    return {threads, std::min(threads, kMatchingThreads), true};
  }

  std::shared_ptr<const Frame> make_frame(Size size,
                                          const std::function<void(GreySpan)>& fill) override {
    return uploader_.upload(size, fill);
  }

  std::shared_ptr<const Frame> copy_frame(GreyView luma) override { return uploader_.upload(luma); }

  std::unique_ptr<Detector> make_detector(std::shared_ptr<const Cascade> cascade,
                                          const ScanSettings& settings) override {
    home_.select();
    return std::make_unique<CudaDetector>(on_device(cascade), settings, workspaces_,
                                          options_.pass_bytes);
  }

  std::unique_ptr<Matcher> make_matcher() override {
    home_.select();
    return std::make_unique<CudaMatcher>();
  }

  std::unique_ptr<WindowScorer> make_scorer(std::shared_ptr<const Cascade> cascade) override {
    home_.select();
    return make_cuda_scorer(*cascade);
  }

  std::shared_ptr<Inlet> open_inlet(double /*load*/) override {
    home_.select();
    return make_cuda_inlet(uploader_);
  }

  std::shared_ptr<void> pin(const GreyImage& image) const override {
    void* pixels = const_cast<std::uint8_t*>(image.view().pixels);
    home_.select();
    check(cudaHostRegister(pixels, image.size().area(), cudaHostRegisterPortable),
          "pinning a frame");
    return {pixels, cudaHostUnregister};
  }

  DeviceReadings readings() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    home_.select();
    check(cudaMemGetInfo(&free, &total), "measuring memory");
    return {
        {home_.number(), {static_cast<std::int64_t>(total - free), joules_used(home_.number())}}};
  }

 private:
  /// Detectors that differ only in their settings share one copy of the model.
  std::shared_ptr<const DeviceCascade> on_device(const std::shared_ptr<const Cascade>& cascade) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(loaded_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<const DeviceCascade> loaded = loaded_[cascade].lock();
    if (!loaded) {
      const DeviceTraits traits{10 * device_.major + device_.minor,
                                static_cast<int>(device_.sharedMemPerBlockOptin),
                                device_.multiProcessorCount};
      loaded_[cascade] = loaded = std::make_shared<const DeviceCascade>(
          *cascade, gpu::pack_cascade(*cascade), traits, compiler_ ? &*compiler_ : nullptr);
    }
    return loaded;
  }

  CudaOptions options_;
  cudaDeviceProp device_;
  HomeDevice home_;
  std::optional<NvrtcCompiler> compiler_;
  FrameUploader uploader_;
  gpu::Pool<ScanWorkspace> workspaces_{kFramesInFlight};
  std::mutex mutex_;
  std::map<std::shared_ptr<const Cascade>, std::weak_ptr<const DeviceCascade>> loaded_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& options) {
  return std::make_unique<cuda::CudaBackend>(options);
}

bool has_nvrtc() {
  try {
    const cuda::NvrtcCompiler compiler{gpu::ProgramCache("")};
    return true;
  } catch (const BackendError&) {
    return false;
  }
}

}  // namespace facetrackd
