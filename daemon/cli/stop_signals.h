#pragma once

#include <array>
#include <csignal>

namespace facetrackd {

/// While it lives, SIGTERM and SIGINT ask for a clean stop.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  bool received() const;

 private:
  std::array<struct sigaction, 2> previous_{};
};

}  // namespace facetrackd
