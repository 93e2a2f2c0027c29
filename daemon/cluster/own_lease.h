#pragma once

#include <deque>

#include "daemon/cluster/lease_watch.h"

namespace facetrackd::cluster {

/// This pod's Lease. For one thread.
class OwnLease {
 public:
  explicit OwnLease(std::string pod);

  /// It is another once the Lease was lost.
  const std::string& run() const { return run_; }
  /// As it was last written. Nothing while the pod is no member.
  const std::optional<Lease>& held() const { return held_; }

  bool is_due() const { return !held_ || Clock::now() - renewals_.back() >= kRenewalInterval; }
  /// A pod whose Lease has not changed since then is dead, for this one's own renewals have worked
  /// meanwhile. Nothing while they have not done so for long enough.
  std::optional<Clock::time_point> last_time_to_renew() const;

  /// Before this time no other pod removes it.
  Clock::time_point end() const { return held_ ? end_ : Clock::time_point(); }

  /// Takes it or renews it with these facts and its own `run`, or finds it lost. Throws
  /// std::exception.
  void renew(Leases& leases, PodFacts facts);

 private:
  Lease to_take_over(Leases& leases) const;
  void note_renewal(bool follows_failure);

  const std::string pod_;
  std::string run_;
  std::optional<Lease> held_;
  bool has_ever_held_ = false;
  bool has_last_attempt_failed_ = false;
  std::deque<Clock::time_point> renewals_;  ///< the last few
  Clock::time_point end_;
  Clock::time_point contact_since_;
};

}  // namespace facetrackd::cluster
