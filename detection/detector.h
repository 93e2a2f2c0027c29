#pragma once

#include <compare>
#include <vector>

#include "detection/frame.h"
#include "detection/geometry.h"

namespace facetrackd {

struct Detection {
  Box box;
  double score = 0;  ///< higher is better; comparable only within one model

  auto operator<=>(const Detection&) const = default;
};

/// Frame in, scored boxes out.
class Detector {
 public:
  virtual ~Detector() = default;

  /// Boxes inside the frame, sorted. Call it from several threads to overlap frames.
  virtual std::vector<Detection> detect(const Frame& frame) const = 0;
};

}  // namespace facetrackd
