#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "daemon/cluster/owner_table.h"

namespace facetrackd::cluster {

/// A weight in hundredths, so that sums are exact.
using Load = std::int64_t;

inline constexpr double kLoadOfOneWeight = 100;

inline Load load_of(double weight) {
  return std::llround(weight * kLoadOfOneWeight);
}

inline double weight_of(Load load) {
  return static_cast<double>(load) / kLoadOfOneWeight;
}

/// All configured cameras. A disabled one has 0.
using CameraLoads = std::map<std::string, Load>;

/// What a pod says of itself in its Lease.
struct PodFacts {
  std::string run;
  std::string address;
  Load capacity = 0;
  Serial seen = 0;     ///< the latest revision of the table that it has read
  Serial applied = 0;  ///< it runs no camera that this revision took from it
  /// Cameras that it was granted and cannot run, since its own configuration lacks them.
  std::int64_t unknown = 0;

  bool operator==(const PodFacts&) const = default;
};

/// The pods that have a Lease, by name.
using Pods = std::map<std::string, PodFacts>;

}  // namespace facetrackd::cluster
