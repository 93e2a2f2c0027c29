#include "daemon/cluster/member.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "base/threads/sleep.h"
#include "daemon/cluster/membership.h"
#include "daemon/cluster/planner.h"

namespace facetrackd::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 50ms;
constexpr auto kPauseAfterFailure = 500ms;
/// Every pod reads each new table, so changes are gathered for so long.
constexpr auto kPlanInterval = 250ms;

Serial latest_seen(const Pods& pods) {
  Serial latest = 0;
  for (const auto& [name, facts] : pods) {
    latest = std::max(latest, facts.seen);
  }
  return latest;
}

void log_changes(const ClusterMembership& before, const ClusterMembership& now) {
  if (now.trouble != before.trouble) {
    if (now.trouble.empty()) {
      spdlog::info("cluster: connected again");
    } else {
      spdlog::warn("cluster: {}", now.trouble);
    }
  }
  if (now.has_joined && !before.has_joined) {
    spdlog::info("cluster: joined {} as {}", now.name, now.pod);
  }
}

}  // namespace

Member::Member(ApiAccess access, std::string cluster, std::string pod, Offer offer,
               std::shared_ptr<ClusterView> view)
    : access_(std::move(access)),
      cluster_(std::move(cluster)),
      pod_(std::move(pod)),
      view_(std::move(view)),
      offer_(std::make_shared<Offer>(std::move(offer))),
      leases_(access_, cluster_, stop_.get_token()),
      store_(access_, cluster_, stop_.get_token()),
      lease_(pod_),
      watch_(access_, cluster_),
      thread_([this](const std::stop_token& stop) {
        const std::stop_callback end_requests(stop, [this] { stop_.request_stop(); });
        work();
      }) {}

void Member::set_offer(Offer offer) {
  const std::scoped_lock lock(mutex_);
  offer_ = std::make_shared<Offer>(std::move(offer));
}

std::shared_ptr<const Share> Member::share() const {
  const std::scoped_lock lock(mutex_);
  return share_;
}

void Member::leave() try {
  thread_ = {};
  view_->set_lease_end({});
  if (const std::optional<Lease>& lease = lease_.held()) {
    Leases(access_, cluster_, {}).release(*lease);
  }
} catch (const std::exception& error) {
  spdlog::warn("cluster: {}; the cameras move once this pod is found dead", error.what());
}

void Member::work() {
  std::string failure;
  Clock::time_point failed_at;
  for (const std::stop_token stop = stop_.get_token(); !stop.stop_requested();) {
    auto pause = kTick;
    try {
      step(inputs());
      // Not at once, since one kind of request may fail while the others work.
      if (Clock::now() - failed_at > kRenewalInterval) {
        failure.clear();
      }
    } catch (const std::exception& error) {
      failure = error.what();
      failed_at = Clock::now();
      pause = kPauseAfterFailure;
    }
    if (!stop.stop_requested()) {
      publish(inputs(), failure.empty() ? watch_.trouble() : failure);
      view_->set_lease_end(lease_.end());
    }
    sleep_unless_stopped(pause, stop);
  }
}

void Member::step(const Inputs& inputs) {
  const auto renew_if_due = [&] {
    const PodFacts facts{.address = inputs.offer->address,
                         .capacity = inputs.offer->capacity,
                         .seen = store_.table().revision,
                         .applied = applied_,
                         .unknown = unknown_};
    if (lease_.is_due() || has_news(facts)) {
      const bool was_member = lease_.held().has_value();
      lease_.renew(leases_, facts);
      if (was_member && !lease_.held()) {
        spdlog::warn("cluster: this pod was taken for dead, and gives up its cameras");
      }
    }
    return lease_.held().has_value();
  };
  // A pod that cannot read the table does not join, since it would get cameras and not run them.
  if (store_.is_stale() && !lease_.held()) {
    store_.read();
  }
  if (!renew_if_due()) {
    return;
  }
  if (const auto time = lease_.last_time_to_renew()) {
    if (const auto dead = watch_.take_unchanged_since(*time)) {
      leases_.remove_unless_renewed(*dead);
      return;
    }
  }
  if (const Serial latest = latest_seen(inputs.pods);
      store_.is_stale() || latest > std::max(read_for_, store_.table().revision)) {
    store_.read();
    read_for_ = latest;
  } else if (!inputs.pods.empty() && inputs.pods.begin()->first == pod_ && inputs != planned_ &&
             Clock::now() >= next_plan_) {
    plan(inputs);
    renew_if_due();
  }
}

/// Whether others wait for what the next renewal would say.
bool Member::has_news(const PodFacts& facts) const {
  const std::optional<Lease>& lease = lease_.held();
  const auto own = store_.table().pods.find(pod_);
  const Serial awaited = own == store_.table().pods.end() ? 0 : own->second.leaving_since;
  return !lease || lease->facts.seen < written_ || lease->facts.capacity != facts.capacity ||
         (lease->facts.applied < awaited && facts.applied >= awaited);
}

void Member::plan(const Inputs& inputs) {
  const auto table_for = [&](const Pods& pods) {
    return next_table(store_.table(), pods, inputs.offer->cameras, std::time(nullptr));
  };
  if (table_for(inputs.pods) == store_.table()) {
    planned_ = inputs;
  } else {
    // The watch may lag behind the table, and so lack a pod that has its cameras already.
    Pods pods;
    for (const Lease& lease : leases_.list().leases) {
      pods.emplace(lease.pod, lease.facts);
    }
    if (OwnerTable next = table_for(pods); next != store_.table()) {
      store_.write(std::move(next));
      written_ = store_.table().revision;
    }
  }
  next_plan_ = Clock::now() + kPlanInterval;
}

void Member::publish(Inputs inputs, const std::string& trouble) {
  for (auto& [name, facts] : inputs.pods) {
    facts.seen = facts.applied = 0;  // they change often, and are not shown
  }
  const std::shared_ptr<const ClusterState> before = view_->now();
  if (inputs == published_ && lease_.run() == published_run_ && trouble == before->trouble) {
    return;
  }
  const OwnerTable& table = store_.table();
  ClusterMembership membership = membership_of(pod_, table, inputs.pods, inputs.offer->cameras);
  membership.name = cluster_;
  membership.trouble = trouble;
  const auto own = table.pods.find(pod_);
  membership.has_joined = own != table.pods.end() && own->second.run == lease_.run();
  log_changes(*before, membership);
  view_->set_membership(std::move(membership));
  published_ = std::move(inputs);
  published_run_ = lease_.run();

  Share share{table.revision, share_of(table, pod_, lease_.run())};
  unknown_ = std::ranges::count_if(share.cameras, [&](const auto& camera) {
    return !published_.offer->cameras.contains(camera.first);
  });
  const std::scoped_lock lock(mutex_);
  if (share != *share_) {
    share_ = std::make_shared<Share>(std::move(share));
  }
}

Member::Inputs Member::inputs() const {
  const std::scoped_lock lock(mutex_);
  return {store_.table().revision, watch_.pods(), offer_};
}

}  // namespace facetrackd::cluster
