#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <string>

namespace facetrackd::web {

/// Slows down the guessing of a token: each client has a few wrong tries at once, and then one at
/// every interval. For one thread at a time.
class TokenThrottle {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr int kFreeTries = 10;
  static constexpr std::chrono::seconds kInterval{6};
  /// Further clients share one allowance, until some of these have theirs back.
  static constexpr std::size_t kMostCounted = 4096;

  /// How long until this client may try again; zero if it may now.
  std::chrono::seconds wait_for(const std::string& client, Clock::time_point now);

  /// A recent guess is not counted again, so a program with an old token locks out nobody.
  void note_wrong(const std::string& client, std::string_view guess, Clock::time_point now);

 private:
  struct Record {
    Clock::time_point restored_at;    ///< when all its tries are back
    std::deque<std::string> guesses;  ///< digests of the latest
  };

  std::string key_for(const std::string& client, Clock::time_point now);

  std::map<std::string, Record> records_;
};

}  // namespace facetrackd::web
