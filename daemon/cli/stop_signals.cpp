#include "daemon/cli/stop_signals.h"

#include <array>
#include <atomic>

namespace facetrackd {
namespace {

std::array<std::atomic<bool>, NSIG> has_come{};

}  // namespace

CaughtSignal::CaughtSignal(int number) : number_(number) {
  has_come[number_] = false;
  struct sigaction action{};
  action.sa_handler = [](int signal) { has_come[signal] = true; };
  action.sa_flags = SA_RESTART;
  sigaction(number_, &action, &previous_);
}

CaughtSignal::~CaughtSignal() {
  sigaction(number_, &previous_, nullptr);
}

bool CaughtSignal::received() const {
  return has_come[number_];
}

bool CaughtSignal::take() const {
  return has_come[number_].exchange(false);
}

}  // namespace facetrackd
