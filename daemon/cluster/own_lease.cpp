#include "daemon/cluster/own_lease.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "base/random_word.h"

namespace facetrackd::cluster {
namespace {

constexpr auto kLongestGap = 2 * kRenewalInterval;

}  // namespace

OwnLease::OwnLease(std::string pod) : pod_(std::move(pod)), run_(random_word()) {}

Clock::duration OwnLease::time_in_contact() const {
  const Clock::time_point now = Clock::now();
  return held_ && now - renewed_ <= kLongestGap ? now - contact_since_ : Clock::duration();
}

void OwnLease::renew(Leases& leases, PodFacts facts) {
  Lease lease = held_ ? *held_ : to_take_over(leases);
  lease.facts = std::move(facts);
  lease.facts.run = run_;
  const Clock::time_point sent = Clock::now();
  if (std::optional<Lease> written = leases.write(lease)) {
    if (!held_ || Clock::now() - renewed_ > kLongestGap) {
      contact_since_ = Clock::now();
    }
    held_ = std::move(written);
    has_ever_held_ = true;
    renewed_ = Clock::now();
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

Lease OwnLease::to_take_over(Leases& leases) const {
  const std::optional<Lease> stored = leases.get(pod_);
  // At the start it is a predecessor's, which has died. Later it is a successor's.
  if (stored && stored->facts.run != run_ && has_ever_held_) {
    throw std::runtime_error(fmt::format("another process has joined as the pod {}", pod_));
  }
  return stored.value_or(Lease{.pod = pod_});
}

}  // namespace facetrackd::cluster
