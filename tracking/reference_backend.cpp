#include <algorithm>
#include <thread>
#include <utility>

#include "detection/reference_detector.h"
#include "tracking/backend.h"
#include "tracking/reference_matcher.h"

namespace facetrackd {
namespace {

class ReferenceBackend final : public Backend {
 public:
  std::string description() const override { return "reference"; }

  Parallelism parallelism() const override {
    const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
    return {cores, cores};
  }

  std::shared_ptr<const Frame> make_frame(Size size,
                                          const std::function<void(GreySpan)>& fill) override {
    check_image_size(size);
    GreyImage luma(size);
    fill(luma.span());
    return std::make_shared<const HostFrame>(std::move(luma));
  }

  std::unique_ptr<Detector> make_detector(std::shared_ptr<const Cascade> cascade,
                                          const ScanSettings& settings) override {
    return std::make_unique<ReferenceDetector>(std::move(cascade), settings);
  }

  std::unique_ptr<Matcher> make_matcher() override { return std::make_unique<ReferenceMatcher>(); }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() {
  return std::make_unique<ReferenceBackend>();
}

}  // namespace facetrackd
