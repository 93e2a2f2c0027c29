#include "tracking/scene/change_detector.h"

#include <gmock/gmock.h>

namespace facetrackd {
namespace {

using testing::IsEmpty;
using testing::Not;
using testing::Optional;

/// A grey picture whose blocks are off by one grey level times `noise`, either way, and in which a
/// patch is brighter by `patch_levels`.
BlockSums grey_blocks(int noise, int patch_levels = 0) {
  constexpr int kSumOfOneLevel = kSumBlockSide * kSumBlockSide;
  BlockSums sums(Size{30, 30});
  for (int y = 0; y < sums.size().height; ++y) {
    for (int x = 0; x < sums.size().width; ++x) {
      const int level = 100 + noise * ((x + y) % 3 - 1) + (x < 4 && y < 4 ? patch_levels : 0);
      sums.at(x, y) = static_cast<std::uint16_t>(kSumOfOneLevel * level);
    }
  }
  return sums;
}

ChangeDetector after_a_noisy_picture() {
  ChangeDetector changes;
  changes.start_from(grey_blocks(0));
  EXPECT_THAT(changes.observe(grey_blocks(1)), Optional(IsEmpty()));
  return changes;
}

TEST(ChangeDetector, KnowsTheNoiseWhileACodecRepeatsMostBlocks) {
  ChangeDetector changes = after_a_noisy_picture();
  for (int count = 0; count < 20; ++count) {
    EXPECT_THAT(changes.observe(grey_blocks(0, 5)), Optional(IsEmpty()));
  }
  EXPECT_THAT(changes.observe(grey_blocks(0, 8)), Optional(Not(IsEmpty())));
}

TEST(ChangeDetector, SeesFainterChangesOnceTheNoiseHasGone) {
  ChangeDetector changes = after_a_noisy_picture();
  for (int count = 0; count < 25; ++count) {
    changes.observe(grey_blocks(0));
  }
  EXPECT_THAT(changes.observe(grey_blocks(0, 3)), Optional(Not(IsEmpty())));
}

}  // namespace
}  // namespace facetrackd
