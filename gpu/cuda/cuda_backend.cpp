#include "gpu/cuda/cuda_backend.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <optional>

#include "detection/network/network_detector.h"
#include "gpu/cascade/stage_order.h"
#include "gpu/cuda/cascade/cuda_detector.h"
#include "gpu/cuda/cascade/device_cascade.h"
#include "gpu/cuda/cascade/pass_scanner.h"
#include "gpu/cuda/cuda_input.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/matching/cuda_matcher.h"
#include "gpu/cuda/network/runner.h"
#include "gpu/loaded_models.h"
#include "gpu/nvml.h"

namespace facetrackd {
namespace cuda {
namespace {

constexpr int kOldestArchitecture = 75;

cudaDeviceProp open_device(const GpuOptions& options) {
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

/// Also takes pictures that NVDEC has left on the GPU.
class CudaUploader final : public FrameUploader {
 public:
  CudaUploader(Backend& backend, FrameAllocator& allocator)
      : FrameUploader(backend), allocator_(allocator) {}

  std::optional<CudaHandles> decoder_handles() override {
    device_.select();
    CUcontext context = nullptr;
    check(driver().current_context(&context), "finding the GPU's context");
    return CudaHandles{context, stream_.get()};
  }

  std::shared_ptr<const Frame> adopt(const DevicePicture& picture) override {
    return allocator_.adopt(picture, stream_);
  }

  BlockSums sum_blocks(const DevicePicture& picture) override {
    device_.select();
    return sum_on_device(picture, sums_, stream_);
  }

 private:
  HomeDevice device_;
  FrameAllocator& allocator_;
  PinnedBuffer<std::uint8_t> sums_;
  /// Urgent, since the decoder has few surfaces and cannot reuse one until it has been read.
  Stream stream_{Stream::Priority::kUrgent};
};

class CudaBackend final : public Backend, public CudaInput {
 public:
  explicit CudaBackend(const GpuOptions& options)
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

  Parallelism parallelism() const override { return gpu::parallelism_for(options_.threads); }

  std::shared_ptr<const Frame> make_frame(Size size, Planes planes,
                                          const FillPlanes& fill) override {
    return allocator_.upload(size, planes, fill);
  }

  std::shared_ptr<const Frame> copy_frame(const YuvView& picture) override {
    return allocator_.upload(picture);
  }

  std::unique_ptr<Detector> make_detector(const Model& model,
                                          const ScanSettings& settings) override {
    return std::visit([&](const auto& kind) { return detector_for(kind, settings); }, model);
  }

  std::unique_ptr<Matcher> make_matcher() override {
    home_.select();
    return std::make_unique<CudaMatcher>();
  }

  std::unique_ptr<WindowScorer> make_scorer(std::shared_ptr<const Cascade> cascade) override {
    home_.select();
    return make_cuda_scorer(*cascade);
  }

  std::shared_ptr<FrameUploader> open_uploader(double /*load*/) override {
    home_.select();
    return std::make_shared<CudaUploader>(*this, allocator_);
  }

  std::shared_ptr<void> pin(const YuvImage& image) const override {
    void* pixels = const_cast<std::uint8_t*>(image.view().luma.pixels);
    home_.select();
    check(cudaHostRegister(pixels, packed_bytes(image.size(), image.view().planes()),
                           cudaHostRegisterPortable),
          "pinning a frame");
    return {pixels, cudaHostUnregister};
  }

  DeviceReadings readings() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    home_.select();
    check(cudaMemGetInfo(&free, &total), "measuring memory");
    const gpu::PciAddress address{device_.pciDomainID, device_.pciBusID, device_.pciDeviceID};
    return {{home_.number(), {static_cast<std::int64_t>(total - free), gpu::joules_used(address)}}};
  }

  void wait_for_pixels(const StridedPixels& pixels, void* stream) override {
    home_.select();
    cudaPointerAttributes memory{};
    check(cudaPointerGetAttributes(&memory, pixels.first), "examining a picture");
    if (memory.type != cudaMemoryTypeDevice && memory.type != cudaMemoryTypeManaged) {
      throw std::invalid_argument("the image is not in a GPU's memory");
    }
    if (memory.type == cudaMemoryTypeDevice && memory.device != home_.number()) {
      throw std::invalid_argument(fmt::format("the image is on GPU {}, but the device is {}",
                                              memory.device, home_.number()));
    }
    check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for a picture");
  }

  std::shared_ptr<const Frame> convert(const StridedPixels& pixels, Planes planes) override {
    return allocator_.convert(pixels, planes);
  }

  BlockSums sum_blocks(const Frame& frame) override { return allocator_.sum_blocks(frame); }

 private:
  std::unique_ptr<Detector> detector_for(const std::shared_ptr<const Cascade>& cascade,
                                         const ScanSettings& settings) {
    home_.select();
    const auto load = [&] {
      return make_cuda_model({cascade->window_width, cascade->window_height}, scanner_for(*cascade),
                             workspaces_, options_.pass_bytes);
    };
    return std::make_unique<gpu::DeviceDetector>(models_.find(cascade, load), settings);
  }

  std::unique_ptr<Detector> detector_for(const std::shared_ptr<const Network>& network,
                                         const ScanSettings& settings) {
    home_.select();
    const auto load = [&] { return make_network_runner(*network, network_workspaces_); };
    return std::make_unique<NetworkDetector>(networks_.find(network, load), settings);
  }

  std::unique_ptr<PassScanner> scanner_for(const Cascade& cascade) const {
    if (cascade.kind == FeatureKind::kIlbp) {
      return make_ilbp_scanner(cascade);
    }
    const DeviceTraits traits{10 * device_.major + device_.minor,
                              static_cast<int>(device_.sharedMemPerBlockOptin),
                              device_.multiProcessorCount};
    const Cascade ordered = gpu::with_selective_stages_first(cascade);
    return std::make_unique<DeviceCascade>(ordered, gpu::pack_cascade(ordered), traits,
                                           compiler_ ? &*compiler_ : nullptr);
  }

  GpuOptions options_;
  cudaDeviceProp device_;
  HomeDevice home_;
  std::optional<NvrtcCompiler> compiler_;
  FrameAllocator allocator_;
  Pool<ScanWorkspace> workspaces_{gpu::kFramesInFlight};
  Pool<NetworkWorkspace> network_workspaces_{gpu::kBatchesInFlight};
  gpu::LoadedModels<Cascade, gpu::DeviceModel> models_;
  gpu::LoadedModels<Network, NetworkRunner> networks_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(const GpuOptions& options) {
  return std::make_unique<cuda::CudaBackend>(options);
}

std::shared_ptr<void> keep_cuda_context() {
  int version = 0;
  CUcontext context = nullptr;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0 ||
      cuda::driver().current_context(&context) != CUDA_SUCCESS || context == nullptr) {
    return nullptr;
  }
  return {context, cuda::driver().set_context};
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
