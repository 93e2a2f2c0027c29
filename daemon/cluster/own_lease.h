#pragma once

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

  bool is_due() const { return !held_ || Clock::now() - renewed_ >= kRenewalInterval; }
  /// For how long the renewals have worked without a gap. Only for so long could this pod tell that
  /// another one's are missing by that one's fault.
  Clock::duration time_in_contact() const;

  /// Before this time no other pod removes it.
  Clock::time_point end() const { return held_ ? end_ : Clock::time_point(); }

  /// Takes it or renews it with these facts and its own `run`, or finds it lost. Throws
  /// std::exception.
  void renew(Leases& leases, PodFacts facts);

 private:
  Lease to_take_over(Leases& leases) const;

  const std::string pod_;
  std::string run_;
  std::optional<Lease> held_;
  bool has_ever_held_ = false;
  Clock::time_point renewed_;
  Clock::time_point end_;
  Clock::time_point contact_since_;
};

}  // namespace facetrackd::cluster
