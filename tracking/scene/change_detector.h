#pragma once

#include <array>
#include <optional>
#include <vector>

#include "detection/block_sums.h"

namespace facetrackd {

/// Finds the blocks of one camera's picture that have changed by more than its noise. Each block is
/// compared with how it was when it last counted as changed, so a slow change adds up.
class ChangeDetector {
 public:
  /// Their indexes, row by row. Nothing if the whole picture has changed, as when the light is
  /// switched or the camera moves.
  std::optional<std::vector<int>> observe(const BlockSums& sums);

  /// The next picture is compared with this one alone.
  void start_from(const BlockSums& sums) { reference_ = sums; }

 private:
  BlockSums reference_;
  /// The last pictures' median differences. A codec hides the noise in some pictures by repeating
  /// most of their blocks, so the largest is the camera's.
  std::array<int, 25> noises_{};
  std::size_t oldest_noise_ = 0;
};

}  // namespace facetrackd
