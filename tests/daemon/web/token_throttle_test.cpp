#include "daemon/web/access/token_throttle.h"

#include <gtest/gtest.h>

namespace facetrackd::web {
namespace {

using namespace std::chrono_literals;

class Guessing : public testing::Test {
 protected:
  /// How many new guesses the client gets in without waiting.
  int tries_of(const std::string& client) {
    int tries = 0;
    for (; tries < 100 && throttle_.wait_for(client, now_) == 0s; ++tries) {
      throttle_.note_wrong(client, std::to_string(++guesses_), now_);
    }
    return tries;
  }

  TokenThrottle throttle_;
  TokenThrottle::Clock::time_point now_{1h};
  int guesses_ = 0;
};

TEST_F(Guessing, TriesComeBackOneByOneAndDoNotPileUp) {
  EXPECT_EQ(tries_of("a"), 10);
  EXPECT_EQ(throttle_.wait_for("a", now_ + 1500ms), 5s);
  EXPECT_EQ(tries_of("b"), 10);
  now_ += 13s;
  EXPECT_EQ(tries_of("a"), 2);
  now_ += 24h;
  EXPECT_EQ(tries_of("a"), 10);
}

TEST_F(Guessing, ARepeatedTokenCountsOnce) {
  for (int count = 0; count < 50; ++count) {
    throttle_.note_wrong("a", "last year's", now_);
  }
  EXPECT_EQ(tries_of("a"), 9);
}

TEST_F(Guessing, ClientsPastTheLimitShareTheirTriesAndFreeNobody) {
  EXPECT_EQ(tries_of("a"), 10);
  for (std::size_t client = 1; client < TokenThrottle::kMostCounted; ++client) {
    throttle_.note_wrong(std::to_string(client), "guess", now_);
  }
  EXPECT_EQ(tries_of("b"), 10);
  EXPECT_EQ(tries_of("c"), 0);
  EXPECT_EQ(tries_of("a"), 0);
  now_ += 6s;
  EXPECT_EQ(tries_of("c"), 10);
}

}  // namespace
}  // namespace facetrackd::web
