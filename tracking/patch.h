#pragma once

#include <array>
#include <cstdint>

#include "detection/image.h"
#include "tracking/matcher.h"

namespace facetrackd {

/// The cells of a window and of its surroundings, sampled once for all the windows among them.
class Patch {
 public:
  /// `margin` is in cells, on every side of `centre`.
  Patch(GreyView frame, const Window& centre, int margin);

  /// The window that lies this many cells from the centre one.
  Appearance describe(int across, int down, Illumination illumination) const;

 private:
  int margin_;
  std::array<Image<std::int16_t>, kChannels> channels_;
};

/// The weighted sum of absolute differences.
int cost_between(const Appearance& a, const Appearance& b);

}  // namespace facetrackd
