#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/threads/pool.h"
#include "detection/strided_pixels.h"
#include "engine/backend.h"
#include "gpu/cuda/runtime.h"
#include "gpu/idle_memory.h"

namespace facetrackd::cuda {

/// Rows of luma in GPU memory.
struct DeviceLuma {
  const std::uint8_t* pixels;
  int width;
  int height;
  int pitch;
};

/// Throws std::bad_cast for another back end's frame.
DeviceLuma luma_of(const Frame& frame);
/// Likewise. The planes are packed.
YuvView yuv_of(const Frame& frame);

/// Puts frames on the GPU, reusing the memory of those that have gone. It must outlive them.
class FrameAllocator {
 public:
  /// The frame is complete, for every stream, when this returns.
  std::shared_ptr<const Frame> upload(Size size, Planes planes, const FillPlanes& fill);

  /// Likewise. Unless the pixels are pinned, the first rows travel while later ones are staged.
  std::shared_ptr<const Frame> upload(const YuvView& picture);

  /// Likewise for a picture that `stream` is still writing.
  std::shared_ptr<const Frame> adopt(const DevicePicture& picture, const Stream& stream);

  /// Likewise for finished pixels in this GPU's memory, which may be reused once this returns.
  std::shared_ptr<const Frame> convert(const StridedPixels& pixels, Planes planes);

  /// Of one of its frames' luma.
  BlockSums sum_blocks(const Frame& frame);

 private:
  friend class DeviceFrame;

  struct Channel {
    Stream stream;
    PinnedBuffer<std::uint8_t> staging;
  };
  static constexpr std::size_t kChannels = 16;

  HomeDevice device_;
  Pool<Channel> channels_{kChannels};
  gpu::IdleMemory<DeviceBuffer<std::uint8_t>> idle_;
};

/// Starts writing upright 8-bit planes, as the host does for a frame that it decoded.
void extract_planes(const DevicePicture& picture, const YuvSpan& to, const Stream& stream);

/// Starts what write_planes_of() does on the host.
void start_converting(const StridedPixels& from, const YuvSpan& to, const Stream& stream);

/// Starts what stretch_planes() does on the host.
void start_stretching(const YuvView& from, const YuvSpan& to, const Stream& stream);

/// FrameUploader::sum_blocks(), by way of `staging`, on the current device.
BlockSums sum_on_device(const DevicePicture& picture, PinnedBuffer<std::uint8_t>& staging,
                        const Stream& stream);

/// Starts writing the packed sums of FrameUploader::sum_blocks().
void start_summing(const DevicePicture& picture, std::uint16_t* sums, const Stream& stream);

}  // namespace facetrackd::cuda
