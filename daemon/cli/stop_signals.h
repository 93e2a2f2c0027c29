#pragma once

#include <csignal>

namespace facetrackd {

/// While it lives, the signal is only noted.
class CaughtSignal {
 public:
  explicit CaughtSignal(int number);
  ~CaughtSignal();
  CaughtSignal(const CaughtSignal&) = delete;
  CaughtSignal& operator=(const CaughtSignal&) = delete;

  bool received() const;
  /// Likewise, and forgets it.
  bool take() const;

 private:
  int number_;
  struct sigaction previous_{};
};

/// While it lives, SIGTERM and SIGINT ask for a clean stop.
class StopSignals {
 public:
  bool received() const { return terminate_.received() || interrupt_.received(); }

 private:
  CaughtSignal terminate_{SIGTERM};
  CaughtSignal interrupt_{SIGINT};
};

}  // namespace facetrackd
