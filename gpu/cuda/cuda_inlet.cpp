#include "gpu/cuda/cuda_inlet.h"

#include "gpu/cuda/driver.h"

namespace facetrackd::cuda {
namespace {

class CudaInlet final : public Inlet {
 public:
  explicit CudaInlet(FrameUploader& uploader) : uploader_(uploader) {}

  std::shared_ptr<const Frame> make_frame(Size size,
                                          const std::function<void(GreySpan)>& fill) override {
    return uploader_.upload(size, fill);
  }

  std::optional<CudaHandles> decoder_handles() override {
    device_.select();
    CUcontext context = nullptr;
    check(driver().current_context(&context), "finding the GPU's context");
    return CudaHandles{context, stream_.get()};
  }

  std::shared_ptr<const Frame> adopt(const DevicePicture& picture) override {
    return uploader_.adopt(picture, stream_);
  }

 private:
  HomeDevice device_;
  FrameUploader& uploader_;
  /// The decoder has few surfaces, and gets one back only when this is done with it.
  Stream stream_{Stream::Priority::kUrgent};
};

}  // namespace

std::shared_ptr<Inlet> make_cuda_inlet(FrameUploader& uploader) {
  return std::make_shared<CudaInlet>(uploader);
}

}  // namespace facetrackd::cuda
