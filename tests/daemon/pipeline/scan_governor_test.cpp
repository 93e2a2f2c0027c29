#include "daemon/pipeline/scan_governor.h"

#include <gtest/gtest.h>

namespace facetrackd {
namespace {

TEST(ScanGovernor, GivesWayWhileBehindUpToALimitAndThenComesBack) {
  ScanGovernor governor;
  ScanGovernor::Clock::time_point now;
  const auto stretch_after = [&](int seconds, bool is_behind) {
    for (int step = 0; step < 25 * seconds; ++step) {
      governor.report(is_behind, now += std::chrono::milliseconds(40));
    }
    return governor.stretch();
  };
  EXPECT_EQ(stretch_after(5, false), 1);
  EXPECT_NEAR(stretch_after(1, true), 2, 0.8);
  EXPECT_EQ(stretch_after(60, true), ScanGovernor::kMostStretch);
  EXPECT_EQ(stretch_after(30, false), 1);
}

}  // namespace
}  // namespace facetrackd
