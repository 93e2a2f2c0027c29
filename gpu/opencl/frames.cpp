#include "gpu/opencl/frames.h"

#include <cstdint>
#include <utility>

#include "detection/photo_limits.h"

namespace facetrackd::opencl {
namespace {

class DeviceFrame final : public Frame {
 public:
  DeviceFrame(gpu::IdleMemory<Buffer>& idle, Size size, Planes its_planes)
      : memory(idle.take(packed_bytes(size, its_planes))),
        planes(its_planes),
        idle_(idle),
        size_(size) {}
  ~DeviceFrame() override { idle_.keep(std::move(memory)); }
  DeviceFrame(const DeviceFrame&) = delete;
  DeviceFrame& operator=(const DeviceFrame&) = delete;

  Size size() const override { return size_; }

  Buffer memory;
  Planes planes;

 private:
  gpu::IdleMemory<Buffer>& idle_;
  Size size_;
};

}  // namespace

cl_mem luma_of(const Frame& frame) {
  return dynamic_cast<const DeviceFrame&>(frame).memory.get();
}

bool has_chroma(const Frame& frame) {
  return dynamic_cast<const DeviceFrame&>(frame).planes == Planes::kLumaAndChroma;
}

std::shared_ptr<const Frame> FrameAllocator::upload(Size size, Planes planes,
                                                    const FillPlanes& fill) {
  check_photo_size(size);
  const std::size_t bytes = packed_bytes(size, planes);
  const auto fill_in = [&](void* view) {
    fill(YuvSpan::packed(static_cast<std::uint8_t*>(view), size, planes));
  };
  const auto channel = channels_.lease(context_);
  const auto frame = std::make_shared<DeviceFrame>(idle_, size, planes);
  frame->memory.reserve(context_, bytes, CL_MEM_READ_ONLY | (maps_ ? CL_MEM_ALLOC_HOST_PTR : 0));
  if (maps_) {
    fill_in(channel->queue.map(frame->memory).get());
    return frame;
  }
  auto* const staged = channel->staging.reserve<std::uint8_t>(context_, channel->queue, bytes);
  fill_in(staged);
  channel->queue.write(frame->memory, staged, bytes);
  return frame;
}

}  // namespace facetrackd::opencl
