#include "daemon/pipeline/inbox.h"

#include <gmock/gmock.h>

#include <thread>

namespace facetrackd {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class InboxTest : public testing::Test {
 protected:
  static constexpr int kFull = Inbox::kLaneCapacity;

  static std::shared_ptr<WaitingFrame> frame(int number, bool is_scanned = false) {
    return std::make_shared<WaitingFrame>(
        WaitingFrame{.stamp = {.number = number, .is_scanned = is_scanned}});
  }

  /// The numbers of the frames in one batch; 0 for another arrival.
  std::vector<int> take(bool waits = false) {
    const std::stop_source stop;
    if (!waits) {
      stop.request_stop();
    }
    const std::vector<Inbox::Taken> batch = inbox_.take(8, stop.get_token());
    std::vector<int> numbers;
    for (const Inbox::Taken& taken : batch) {
      const WaitingFrame* waiting = frame_in(taken.arrival);
      numbers.push_back(waiting == nullptr ? 0 : static_cast<int>(waiting->stamp.number));
    }
    inbox_.release(batch);
    return numbers;
  }

  Inbox inbox_;
  Inbox::Lane live_{nullptr, true};
  Inbox::Lane file_{nullptr, false};
};

TEST_F(InboxTest, ABatchHoldsTheNextFrameOfEachCamera) {
  inbox_.push(live_, frame(1));
  inbox_.push(live_, frame(2));
  inbox_.push(file_, frame(11));
  EXPECT_THAT(take(), ElementsAre(1, 11));
  EXPECT_THAT(take(), ElementsAre(2));
}

TEST_F(InboxTest, AFrameThatWaitsForItsScanHoldsUpOnlyItsOwnCamera) {
  const auto scanned = frame(1, true);
  inbox_.push(file_, scanned);
  inbox_.push(file_, frame(2));
  inbox_.push(live_, frame(11));
  EXPECT_THAT(take(), ElementsAre(11));
  EXPECT_THAT(take(), IsEmpty());
  inbox_.complete_scan(file_, *scanned, {});
  EXPECT_THAT(take(), ElementsAre(1));
}

TEST_F(InboxTest, ALiveCameraLosesItsOldestFrame) {
  for (int number = 1; number <= kFull; ++number) {
    EXPECT_FALSE(inbox_.push(live_, frame(number)).lost_a_frame);
  }
  EXPECT_TRUE(inbox_.push(live_, frame(kFull + 1)).lost_a_frame);
  EXPECT_THAT(take(), ElementsAre(2));
}

TEST_F(InboxTest, AFileLosesNothing) {
  const std::jthread reader([&] {
    for (int number = 1; number <= 5 * kFull; ++number) {
      inbox_.push(file_, frame(number));
    }
  });
  for (int number = 1; number <= 5 * kFull; ++number) {
    EXPECT_THAT(take(true), ElementsAre(number));
  }
}

TEST_F(InboxTest, ClosingDiscardsFramesAndFinishesTheFeedExactlyOnce) {
  inbox_.push(file_, frame(1));
  inbox_.close(file_, "shutdown");
  inbox_.close(file_, "shutdown");
  inbox_.push(file_, frame(2));
  inbox_.push(file_, FeedFinished{});
  EXPECT_THAT(take(), ElementsAre(0));
  EXPECT_THAT(take(), IsEmpty());
}

}  // namespace
}  // namespace facetrackd
