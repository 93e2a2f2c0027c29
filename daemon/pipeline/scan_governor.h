#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

namespace facetrackd {

/// Stretches the time between all live cameras' scans while the host cannot keep up, since a late
/// scan costs less than a lost frame. Thread-safe.
class ScanGovernor {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr double kMostStretch = 10;

  /// Call it for every live frame, and for every scan as it starts.
  void report(bool is_behind, Clock::time_point now = Clock::now());

  /// From 1 to kMostStretch.
  double stretch() const { return stretch_; }

 private:
  void adjust(Clock::time_point now);

  std::atomic<double> stretch_ = 1;
  std::mutex mutex_;
  bool was_behind_ = false;
  Clock::time_point next_adjustment_;
  Clock::time_point next_warning_;
  bool has_warned_ = false;
};

}  // namespace facetrackd
