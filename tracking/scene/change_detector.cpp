#include "tracking/scene/change_detector.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

namespace facetrackd {
namespace {

/// What one grey level adds to a block's sum.
constexpr int kLevelInSum = kSumBlockSide * kSumBlockSide;
/// If half the blocks have shifted or scattered by more than this, it is not noise.
constexpr int kMostNoise = 3 * kLevelInSum;
/// Compression gathers the noise in a few blocks, so the limit is far above its median.
constexpr int kBlockChangeOverNoise = 7;
/// A key frame can do almost this much to a picture without noise.
constexpr int kLeastBlockChange = 5 * kLevelInSum / 2;
/// A larger change always counts, so that a noisy camera still sees a dark face.
constexpr int kSureBlockChange = 14 * kLevelInSum;
/// Of the 3x3 blocks around one. The smallest face touches four.
constexpr int kLeastChangedAround = 3;

/// Enough to know the median well, in a picture of any size.
constexpr std::size_t kMedianSamples = 2048;

/// How each block has changed, beyond a shift of the whole picture.
struct BlockChanges {
  /// A sum has 14 bits. In 16, the compiler can use wide vectors.
  std::int16_t at(std::size_t index) const {
    return static_cast<std::int16_t>(now[index] - before[index] - shift);
  }

  std::span<const std::uint16_t> now;
  std::span<const std::uint16_t> before;
  int shift = 0;
};

/// Of `value_at` some of the `count` indexes. One beyond the most noise is given as just beyond it.
int sampled_median(std::size_t count, auto value_at) {
  constexpr int kBeyond = kMostNoise + 1;
  std::array<int, 2 * kBeyond + 1> tally{};
  int samples = 0;
  for (std::size_t index = 0; index < count; index += count / kMedianSamples | 1) {
    ++tally[kBeyond + std::clamp<int>(value_at(index), -kBeyond, kBeyond)];
    ++samples;
  }
  int bin = 0;
  for (int passed = tally[0]; passed <= samples / 2; passed += tally[bin]) {
    ++bin;
  }
  return bin - kBeyond;
}

bool has_any_above(const BlockChanges& changes, int limit, int first, int end) {
  std::int16_t least = 0;
  std::int16_t most = 0;
  for (int index = first; index < end; ++index) {
    least = std::min(least, changes.at(index));
    most = std::max(most, changes.at(index));
  }
  return most > limit || least < -limit;
}

int count_above(const BlockChanges& changes, int limit, Size blocks, int centre) {
  const Box around = clip({centre % blocks.width - 1, centre / blocks.width - 1, 3, 3}, blocks);
  int count = 0;
  for (int y = around.y; y < around.bottom(); ++y) {
    for (int x = around.x; x < around.right(); ++x) {
      count += std::abs(changes.at(y * blocks.width + x)) > limit ? 1 : 0;
    }
  }
  return count;
}

}  // namespace

std::optional<std::vector<int>> ChangeDetector::observe(const BlockSums& sums) {
  const Size blocks = sums.size();
  if (blocks != reference_.size() || blocks.area() == 0) {
    start_from(sums);
    return std::nullopt;
  }
  const std::span now(sums.view().pixels, blocks.area());
  const std::span before(reference_.span().pixels, blocks.area());
  BlockChanges changes{now, before};
  changes.shift = sampled_median(now.size(), [&](std::size_t index) { return changes.at(index); });
  const int noise =
      sampled_median(now.size(), [&](std::size_t index) { return std::abs(changes.at(index)); });
  if (std::max(noise, std::abs(changes.shift)) > kMostNoise) {
    start_from(sums);
    return std::nullopt;
  }

  noises_[oldest_noise_] = noise;
  oldest_noise_ = (oldest_noise_ + 1) % noises_.size();
  const int limit = std::clamp(kBlockChangeOverNoise * std::ranges::max(noises_), kLeastBlockChange,
                               kSureBlockChange);
  std::vector<int> changed;
  // Most runs of blocks have no change, which is quickly seen.
  constexpr int kRun = 64;
  const auto count = static_cast<int>(now.size());
  for (int first = 0; first < count; first += kRun) {
    const int end = std::min(first + kRun, count);
    if (!has_any_above(changes, limit, first, end)) {
      continue;
    }
    for (int index = first; index < end; ++index) {
      if (std::abs(changes.at(index)) > limit &&
          count_above(changes, limit, blocks, index) >= kLeastChangedAround) {
        changed.push_back(index);
      }
    }
  }
  for (const int index : changed) {
    before[index] = now[index];
  }
  return changed;
}

}  // namespace facetrackd
