#pragma once

#include <chrono>
#include <string>

namespace facetrackd {

/// Tells systemd how the daemon is doing. Without systemd it does nothing. Thread-safe, but for
/// `report_health`.
class Notifier {
 public:
  using Clock = std::chrono::steady_clock;

  Notifier();

  static void ready(const std::string& status);
  static void reloading();
  static void stopping();

  bool is_report_due() const { return is_heard_ && Clock::now() >= next_report_; }

  /// Pings the watchdog too, unless some work has run for longer than the watchdog would wait.
  void report_health(const std::string& status, Clock::duration longest_running_work);

 private:
  bool is_heard_;
  std::chrono::microseconds watchdog_{};  ///< 0 without one
  Clock::time_point next_report_;
};

}  // namespace facetrackd
