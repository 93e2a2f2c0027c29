#pragma once

#include <cstdint>

namespace facetrackd::training {

struct Variation {
  bool mirrors = true;
  double degrees = 20;  ///< the most that an object is turned
};

struct TrainingSettings {
  std::uint64_t seed = 1;
  int stages = 24;           ///< at most
  int samples = 200'000;     ///< of objects and of backgrounds, for each stage
  double recall = 0.88;      ///< of the validation's varied windows, after all stages
  double false_rate = 1e-6;  ///< of background windows, at which training ends early
  double validation_share = 0.1;
  Variation variation;
};

}  // namespace facetrackd::training
