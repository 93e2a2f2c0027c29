#include "daemon/cli/stop_signals.h"

#include <atomic>

namespace facetrackd {
namespace {

constexpr std::array kSignals{SIGTERM, SIGINT};

std::atomic<bool> stop_received = false;

void note_stop(int /*signal*/) {
  stop_received = true;
}

}  // namespace

StopSignals::StopSignals() {
  stop_received = false;
  struct sigaction action{};
  action.sa_handler = note_stop;
  action.sa_flags = SA_RESTART;
  for (std::size_t index = 0; index < kSignals.size(); ++index) {
    sigaction(kSignals[index], &action, &previous_[index]);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t index = 0; index < kSignals.size(); ++index) {
    sigaction(kSignals[index], &previous_[index], nullptr);
  }
}

bool StopSignals::received() const {
  return stop_received;
}

}  // namespace facetrackd
