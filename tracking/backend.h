#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "detection/detector.h"
#include "detection/inlet.h"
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

struct DeviceReading {
  std::int64_t bytes_in_use = 0;  ///< by all processes
  std::optional<double> joules;   ///< since some fixed time
};

/// By the number of each GPU that has a board of its own.
using DeviceReadings = std::map<int, DeviceReading>;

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

  /// For one connection of a camera. `load` weighs it against the others, if there is a choice of
  /// devices. The back end must outlive the calls to it, but not the inlet itself.
  virtual std::shared_ptr<Inlet> open_inlet(double load) = 0;

  virtual std::unique_ptr<Detector> make_detector(std::shared_ptr<const Cascade> cascade,
                                                  const ScanSettings& settings) = 0;

  virtual std::unique_ptr<Matcher> make_matcher() = 0;

  virtual std::unique_ptr<WindowScorer> make_scorer(std::shared_ptr<const Cascade> cascade) = 0;

  virtual std::shared_ptr<const Frame> copy_frame(GreyView luma) {
    return make_frame(luma.size, [&](GreySpan to) { copy_pixels(luma, to); });
  }

  /// Speeds up `copy_frame` of this image while the result lives; null if there is nothing to gain.
  virtual std::shared_ptr<void> pin(const GreyImage& /*image*/) const { return nullptr; }

  virtual DeviceReadings readings() const { return {}; }
};

/// Plain C++, which defines the results. No `threads` means one for each core.
std::unique_ptr<Backend> make_reference_backend(int threads = 0);

/// SIMD, with the threads sharing each scan.
std::unique_ptr<Backend> make_cpu_backend(int threads = 0);

}  // namespace facetrackd
