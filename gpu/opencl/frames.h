#pragma once

#include <functional>
#include <memory>

#include "base/threads/pool.h"
#include "detection/frame.h"
#include "gpu/idle_memory.h"
#include "gpu/opencl/context.h"

namespace facetrackd::opencl {

/// Rows without padding. Both throw std::bad_cast for another back end's frame.
cl_mem luma_of(const Frame& frame);
/// Then it follows the luma.
bool has_chroma(const Frame& frame);

/// Puts frames on the device, reusing the memory of those that have gone. It must outlive them.
class FrameAllocator {
 public:
  /// If it `maps`, frames are written where the device reads them.
  FrameAllocator(const Context& context, bool maps) : context_(context), maps_(maps) {}

  /// The frame is complete, for every queue, when this returns.
  std::shared_ptr<const Frame> upload(Size size, Planes planes, const FillPlanes& fill);

 private:
  struct Channel {
    explicit Channel(const Context& context) : queue(context) {}

    Queue queue;
    PinnedMemory staging;
  };
  static constexpr std::size_t kChannels = 16;

  const Context& context_;
  bool maps_;
  Pool<Channel> channels_{kChannels};
  gpu::IdleMemory<Buffer> idle_;
};

}  // namespace facetrackd::opencl
