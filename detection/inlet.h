#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "detection/frame.h"
#include "detection/orientation.h"

namespace facetrackd {

/// Luma that a hardware decoder left in a GPU's memory.
struct DevicePicture {
  GreyView bytes;        ///< its size counts samples, and its stride bytes
  bool is_deep = false;  ///< samples have 16 bits, the most significant of them in use
  bool is_full_range = false;
  Orientation orientation;
};

/// A CUcontext and a CUstream.
struct CudaHandles {
  void* context = nullptr;
  void* stream = nullptr;
};

/// How one camera's pictures get to one device of a back end. For one thread at a time.
class Inlet {
 public:
  virtual ~Inlet() = default;

  /// `fill` writes every pixel, straight into memory that suits the back end.
  virtual std::shared_ptr<const Frame> make_frame(Size size,
                                                  const std::function<void(GreySpan)>& fill) = 0;

  /// Where a hardware decoder must work for `adopt`, if the device has one.
  virtual std::optional<CudaHandles> decoder_handles() { return std::nullopt; }

  /// The picture may be reused once this returns.
  virtual std::shared_ptr<const Frame> adopt(const DevicePicture& /*picture*/) {
    throw std::logic_error("this back end has no hardware decoder");
  }
};

}  // namespace facetrackd
