#pragma once

namespace facetrackd {

enum class Illumination {
  kOff,  ///< compare windows under the light they were seen in
  kFit,  ///< remove each window's own Legendre fit first
};

struct TrackerSettings {
  Illumination illumination = Illumination::kFit;
  double lost_timeout = 2;  ///< seconds for which a face out of sight keeps its id

  bool operator==(const TrackerSettings&) const = default;
};

}  // namespace facetrackd
