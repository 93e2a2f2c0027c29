#pragma once

#include <atomic>
#include <thread>

#include "daemon/cli/stop_signals.h"

namespace facetrackd {

/// Ends the process soon after a stop, whatever its threads are doing. Some waits cannot be
/// cancelled: a name look-up, a network disk, a kernel compiler, a GPU that hangs.
class ExitGuard {
 public:
  /// The signals must outlive this.
  explicit ExitGuard(const StopSignals& signals);

  /// Events may be waiting from now on, so the process gets longer before it is ended, as failed.
  void hold();

  /// Nothing is left to save. The time now runs even without a signal.
  void release(int exit_status);

 private:
  enum class Phase { kStarting, kHeld, kReleased };

  void watch(const StopSignals& signals, const std::stop_token& stop) const;

  std::atomic<Phase> phase_ = Phase::kStarting;
  std::atomic<int> status_ = 0;
  std::jthread thread_;
};

}  // namespace facetrackd
