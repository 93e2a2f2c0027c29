#include "daemon/cluster/lease_watch.h"

#include <algorithm>
#include <utility>

#include "base/threads/sleep.h"

namespace facetrackd::cluster {

LeaseWatch::LeaseWatch(const ApiAccess& access, const std::string& cluster)
    : thread_([this, access, cluster](const std::stop_token& stop) {
        for (; !stop.stop_requested(); sleep_unless_stopped(std::chrono::seconds(1), stop)) {
          try {
            Leases leases(access, cluster, stop);
            follow(leases);
          } catch (const std::exception& error) {
            const std::scoped_lock lock(mutex_);
            trouble_ = error.what();
          }
        }
      }) {}

Pods LeaseWatch::pods() const {
  const std::scoped_lock lock(mutex_);
  Pods pods;
  for (const auto& [pod, seen] : seen_) {
    pods.emplace(pod, seen.lease.facts);
  }
  return pods;
}

std::string LeaseWatch::trouble() const {
  const std::scoped_lock lock(mutex_);
  return trouble_;
}

std::optional<Lease> LeaseWatch::take_unchanged_since(Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  for (auto& [pod, seen] : seen_) {
    if (seen.changed < time) {
      seen.changed = Clock::now();
      return seen.lease;
    }
  }
  return std::nullopt;
}

void LeaseWatch::follow(Leases& leases) {
  const LeaseList list = leases.list();
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(seen_, [&](const auto& seen) {
      return std::ranges::count(list.leases, seen.first, &Lease::pod) == 0;
    });
    for (const Lease& lease : list.leases) {
      note(lease);
    }
  }
  leases.watch(list.version, [&](Lease lease, bool is_deleted) {
    const std::scoped_lock lock(mutex_);
    trouble_.clear();
    if (is_deleted) {
      seen_.erase(lease.pod);
    } else {
      note(std::move(lease));
    }
  });
}

void LeaseWatch::note(Lease lease) {
  Seen& seen = seen_[lease.pod];
  if (seen.lease.version != lease.version) {
    seen = {std::move(lease), Clock::now()};
  }
}

}  // namespace facetrackd::cluster
