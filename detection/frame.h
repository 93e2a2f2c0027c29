#pragma once

#include <utility>

#include "detection/image.h"

namespace facetrackd {

/// A picture's luma, kept wherever its back end reads it fastest. It never changes, and only the
/// detectors and matchers of the back end that made it can read it.
class Frame {
 public:
  virtual ~Frame() = default;
  virtual Size size() const = 0;
};

/// A frame in the host's memory.
class HostFrame final : public Frame {
 public:
  explicit HostFrame(GreyImage luma) : luma_(std::move(luma)) {}

  Size size() const override { return luma_.size(); }

  /// Throws std::bad_cast for another back end's frame.
  static GreyView luma_of(const Frame& frame) {
    return dynamic_cast<const HostFrame&>(frame).luma_.view();
  }

 private:
  GreyImage luma_;
};

}  // namespace facetrackd
