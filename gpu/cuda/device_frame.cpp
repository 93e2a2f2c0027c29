#include "gpu/cuda/device_frame.h"

#include <algorithm>
#include <utility>

#include "detection/photo_limits.h"

namespace facetrackd::cuda {
namespace {

bool is_pinned(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "examining a frame");
  return attributes.type == cudaMemoryTypeHost;
}

}  // namespace

class DeviceFrame final : public Frame {
 public:
  DeviceFrame(FrameAllocator& home, Size size, Planes planes)
      : home_(home), size_(size), planes_(planes), memory_(home.idle_.take(bytes())) {
    memory_.reserve(bytes());
  }
  ~DeviceFrame() override { home_.idle_.keep(std::move(memory_)); }
  DeviceFrame(const DeviceFrame&) = delete;
  DeviceFrame& operator=(const DeviceFrame&) = delete;

  Size size() const override { return size_; }
  std::uint8_t* pixels() const { return memory_.data(); }
  Planes planes() const { return planes_; }
  std::size_t bytes() const { return packed_bytes(size_, planes_); }

 private:
  FrameAllocator& home_;
  Size size_;
  Planes planes_;
  DeviceBuffer<std::uint8_t> memory_;
};

DeviceLuma luma_of(const Frame& frame) {
  const Size size = frame.size();
  return {dynamic_cast<const DeviceFrame&>(frame).pixels(), size.width, size.height, size.width};
}

YuvView yuv_of(const Frame& frame) {
  const auto& own = dynamic_cast<const DeviceFrame&>(frame);
  return YuvView::packed(own.pixels(), own.size(), own.planes());
}

std::shared_ptr<const Frame> FrameAllocator::upload(Size size, Planes planes,
                                                    const FillPlanes& fill) {
  check_photo_size(size);
  device_.select();
  const auto channel = channels_.lease();
  channel->staging.reserve(packed_bytes(size, planes));
  fill(YuvSpan::packed(channel->staging.data(), size, planes));

  auto frame = std::make_shared<const DeviceFrame>(*this, size, planes);
  channel->stream.copy(frame->pixels(), channel->staging.data(), frame->bytes());
  channel->stream.wait();
  return frame;
}

std::shared_ptr<const Frame> FrameAllocator::upload(const YuvView& picture) {
  constexpr int kBandBytes = 540 << 10;
  check_photo_size(picture.luma.size);
  device_.select();
  const auto channel = channels_.lease();
  auto frame = std::make_shared<const DeviceFrame>(*this, picture.luma.size, picture.planes());
  if (picture.is_packed() && is_pinned(picture.luma.pixels)) {
    channel->stream.copy(frame->pixels(), picture.luma.pixels, frame->bytes());
    channel->stream.wait();
    return frame;
  }

  channel->staging.reserve(frame->bytes());
  std::size_t done = 0;
  for (const GreyView& plane : {picture.luma, picture.chroma}) {
    const auto [width, height] = plane.size;
    for (int top = 0; top < height; top += kBandBytes / width) {
      const Size band{width, std::min(kBandBytes / width, height - top)};
      std::uint8_t* staged = channel->staging.data() + done;
      copy_pixels({plane.row(top), band, plane.stride}, {staged, band, width});
      channel->stream.copy(frame->pixels() + done, staged, band.area());
      done += band.area();
    }
  }
  channel->stream.wait();
  return frame;
}

std::shared_ptr<const Frame> FrameAllocator::adopt(const DevicePicture& picture,
                                                   const Stream& stream) {
  const Size size = picture.orientation.turn(picture.bytes.size);
  const Planes planes = picture.chroma.pixels != nullptr ? Planes::kLumaAndChroma : Planes::kLuma;
  check_image_size(size);
  device_.select();
  auto frame = std::make_shared<const DeviceFrame>(*this, size, planes);
  extract_planes(picture, YuvSpan::packed(frame->pixels(), size, planes), stream);
  auto square = frame;
  if (picture.stretched.area() > 0) {
    square = std::make_shared<const DeviceFrame>(*this, picture.stretched, planes);
    start_stretching(yuv_of(*frame), YuvSpan::packed(square->pixels(), picture.stretched, planes),
                     stream);
  }
  stream.wait();
  return square;
}

std::shared_ptr<const Frame> FrameAllocator::convert(const StridedPixels& pixels, Planes planes) {
  check_photo_size(pixels.size);
  device_.select();
  const auto channel = channels_.lease();
  auto frame = std::make_shared<const DeviceFrame>(*this, pixels.size, planes);
  start_converting(pixels, YuvSpan::packed(frame->pixels(), pixels.size, planes), channel->stream);
  channel->stream.wait();
  return frame;
}

BlockSums FrameAllocator::sum_blocks(const Frame& frame) {
  device_.select();
  const auto channel = channels_.lease();
  return sum_on_device({.bytes = yuv_of(frame).luma}, channel->staging, channel->stream);
}

BlockSums sum_on_device(const DevicePicture& picture, PinnedBuffer<std::uint8_t>& staging,
                        const Stream& stream) {
  BlockSums sums(blocks_in(picture.bytes.size));
  staging.reserve(sums.size().area() * sizeof(std::uint16_t));
  auto* const staged = reinterpret_cast<std::uint16_t*>(staging.data());
  start_summing(picture, staged, stream);
  stream.wait();
  std::copy_n(staged, sums.size().area(), sums.span().pixels);
  return sums;
}

}  // namespace facetrackd::cuda
