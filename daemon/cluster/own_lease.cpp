#include "daemon/cluster/own_lease.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/random_word.h"

namespace facetrackd::cluster {
namespace {

/// Failures that make a longer one are an outage, after which the others need time to come back.
constexpr auto kLongestGap = 2 * kRenewalInterval;
/// So that all pods get more time while the API server is slow.
constexpr std::size_t kRenewalsToJudgeBy = 4;

}  // namespace

OwnLease::OwnLease(std::string pod) : pod_(std::move(pod)), run_(random_word()) {}

std::optional<Clock::time_point> OwnLease::last_time_to_renew() const {
  if (!held_ || renewals_.size() < kRenewalsToJudgeBy) {
    return std::nullopt;
  }
  const Clock::time_point time = std::min(Clock::now() - kLeaseDuration, renewals_.front());
  return time >= contact_since_ ? std::optional(time) : std::nullopt;
}

void OwnLease::renew(Leases& leases, PodFacts facts) {
  Lease lease = held_ ? *held_ : to_take_over(leases);
  lease.facts = std::move(facts);
  lease.facts.run = run_;
  const Clock::time_point sent = Clock::now();
  const bool follows_failure = std::exchange(has_last_attempt_failed_, true);
  if (std::optional<Lease> written = leases.write(lease)) {
    note_renewal(follows_failure);
    held_ = std::move(written);
    has_ever_held_ = true;
    has_last_attempt_failed_ = false;
    end_ = sent + kLeaseDuration;
  } else if (held_) {
    // It is still ours if only the answer to an earlier renewal went missing.
    held_ = leases.get(pod_);
    if (!held_ || held_->facts.run != run_) {
      held_.reset();
      run_ = random_word();
    }
  }
}

void OwnLease::note_renewal(bool follows_failure) {
  const Clock::time_point now = Clock::now();
  if (!held_ || (follows_failure && now - renewals_.back() > kLongestGap)) {
    contact_since_ = now;
  }
  renewals_.push_back(now);
  if (renewals_.size() > kRenewalsToJudgeBy) {
    renewals_.pop_front();
  }
}

Lease OwnLease::to_take_over(Leases& leases) const {
  const std::optional<Lease> stored = leases.get(pod_);
  // At the start it is a predecessor's, which has died. Later it is a successor's.
  if (stored && stored->facts.run != run_ && has_ever_held_) {
    throw std::runtime_error(fmt::format("another process has joined as the pod {}", pod_));
  }
  return stored.value_or(Lease{.pod = pod_});
}

}  // namespace facetrackd::cluster
