#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "detection/detector.h"
#include "detection/scan_settings.h"
#include "detection/window_scorer.h"
#include "models/cascade.h"
#include "tracking/matcher.h"

namespace facetrackd {

/// A device that is missing or has failed. After a failure only a new process can use it again.
class BackendError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What keeps a back end busy.
struct Parallelism {
  int scanning_threads = 1;      ///< that call Detector::detect
  int matching_threads = 1;      ///< with a Matcher each
  bool prefers_batches = false;  ///< many cameras' faces in one call beat a call for each
};

/// Where the vision algorithms run. All back ends give the same results, bit for bit. A back end
/// is thread-safe, and must outlive the frames, detectors and matchers that it makes.
class Backend {
 public:
  virtual ~Backend() = default;

  /// For the log, such as "cuda (NVIDIA T4)".
  virtual std::string description() const = 0;

  virtual Parallelism parallelism() const = 0;

  /// `fill` writes every pixel, straight into memory that suits the back end.
  virtual std::shared_ptr<const Frame> make_frame(Size size,
                                                  const std::function<void(GreySpan)>& fill) = 0;

  virtual std::unique_ptr<Detector> make_detector(std::shared_ptr<const Cascade> cascade,
                                                  const ScanSettings& settings) = 0;

  virtual std::unique_ptr<Matcher> make_matcher() = 0;

  virtual std::unique_ptr<WindowScorer> make_scorer(std::shared_ptr<const Cascade> cascade) = 0;

  virtual std::shared_ptr<const Frame> copy_frame(GreyView luma) {
    return make_frame(luma.size, [&](GreySpan to) { copy_pixels(luma, to); });
  }
};

/// Plain C++, which defines the results. No `threads` means one for each core.
std::unique_ptr<Backend> make_reference_backend(int threads = 0);

/// SIMD, with the threads sharing each scan.
std::unique_ptr<Backend> make_cpu_backend(int threads = 0);

}  // namespace facetrackd
