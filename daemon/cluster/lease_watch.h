#pragma once

#include <mutex>
#include <thread>

#include "daemon/cluster/leases.h"

namespace facetrackd::cluster {

using Clock = std::chrono::steady_clock;

/// Follows all Leases on a thread of its own, and times their changes by this host's clock.
/// Thread-safe.
class LeaseWatch {
 public:
  LeaseWatch(const ApiAccess& access, const std::string& cluster);

  /// As they were last seen.
  Pods pods() const;
  /// Empty while it works.
  std::string trouble() const;

  /// A Lease that has not changed since then, if there is one. Its time starts again.
  std::optional<Lease> take_unchanged_since(Clock::time_point time);

 private:
  struct Seen {
    Lease lease;
    Clock::time_point changed;
  };

  void follow(Leases& leases);
  void note(Lease lease);

  mutable std::mutex mutex_;
  std::map<std::string, Seen> seen_;
  std::string trouble_;
  std::jthread thread_;
};

}  // namespace facetrackd::cluster
