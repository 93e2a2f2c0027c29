#include "daemon/pipeline/cadence.h"

#include <gmock/gmock.h>

#include "config/settings.h"

namespace facetrackd {
namespace {

using testing::ElementsAre;

std::vector<double> picked(Cadence cadence, const std::vector<double>& times) {
  std::vector<double> picks;
  for (const double time : times) {
    if (cadence.is_due(time)) {
      cadence.pick(time);
      picks.push_back(time);
    }
  }
  return picks;
}

TEST(Cadence, KeepsItsRateWhenFramesDoNotFallOnTheBeat) {
  EXPECT_THAT(picked(Cadence(1), {0, 0.4, 0.8, 1.2, 1.6, 2, 2.4}), ElementsAre(0, 1.2, 2));
}

TEST(Cadence, DoesNotCatchUpAfterAGap) {
  EXPECT_THAT(picked(Cadence(1), {0, 9, 9.4, 9.8, 10.2}), ElementsAre(0, 9, 10.2));
}

TEST(Cadence, WaitsForItsPhase) {
  EXPECT_THAT(picked(Cadence(1, 0.5), {0, 0.4, 0.8, 1.2, 1.6}), ElementsAre(0.8, 1.6));
}

TEST(Cadence, CanPickEveryFrame) {
  EXPECT_THAT(picked(Cadence(kEveryFrame), {0, 0.01, 0.02}), ElementsAre(0, 0.01, 0.02));
}

}  // namespace
}  // namespace facetrackd
