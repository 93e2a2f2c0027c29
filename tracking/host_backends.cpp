#include <algorithm>
#include <utility>

#include "detection/cpu/cpu_detector.h"
#include "detection/cpu/instruction_set.h"
#include "detection/reference_detector.h"
#include "tracking/backend.h"
#include "tracking/cpu/simd_patch.h"
#include "tracking/reference_patch.h"
#include "tracking/search_steps.h"

namespace facetrackd {
namespace {

class HostInlet final : public Inlet {
 public:
  std::shared_ptr<const Frame> make_frame(Size size,
                                          const std::function<void(GreySpan)>& fill) override {
    check_image_size(size);
    GreyImage luma(size);
    fill(luma.span());
    return std::make_shared<const HostFrame>(std::move(luma));
  }
};

class HostBackend : public Backend {
 public:
  explicit HostBackend(int threads) : threads_(threads > 0 ? threads : usable_cores()) {}

  Parallelism parallelism() const override { return {threads_, threads_}; }

  std::shared_ptr<const Frame> make_frame(Size size,
                                          const std::function<void(GreySpan)>& fill) override {
    return HostInlet().make_frame(size, fill);
  }

  std::shared_ptr<Inlet> open_inlet(double /*load*/) override {
    return std::make_shared<HostInlet>();
  }

  std::unique_ptr<WindowScorer> make_scorer(std::shared_ptr<const Cascade> cascade) override {
    return make_reference_scorer(std::move(cascade));
  }

 private:
  int threads_;
};

class ReferenceBackend final : public HostBackend {
 public:
  using HostBackend::HostBackend;

  std::string description() const override { return "reference"; }

  std::unique_ptr<Detector> make_detector(std::shared_ptr<const Cascade> cascade,
                                          const ScanSettings& settings) override {
    return std::make_unique<ReferenceDetector>(std::move(cascade), settings);
  }

  std::unique_ptr<Matcher> make_matcher() override {
    return std::make_unique<matching::HostMatcher<matching::ReferencePatch>>();
  }
};

class CpuBackend final : public HostBackend {
 public:
  explicit CpuBackend(int threads)
      : HostBackend(threads), team_(std::make_shared<WorkerTeam>(parallelism().scanning_threads)) {}

  std::string description() const override { return "cpu (" + cpu::instruction_set() + ")"; }

  std::unique_ptr<Detector> make_detector(std::shared_ptr<const Cascade> cascade,
                                          const ScanSettings& settings) override {
    return std::make_unique<CpuDetector>(std::move(cascade), settings, team_);
  }

  std::unique_ptr<Matcher> make_matcher() override {
    return std::make_unique<matching::HostMatcher<matching::SimdPatch>>();
  }

 private:
  std::shared_ptr<WorkerTeam> team_;
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend(int threads) {
  return std::make_unique<ReferenceBackend>(threads);
}

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<CpuBackend>(threads);
}

}  // namespace facetrackd
