#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

#include "daemon/cluster/own_lease.h"
#include "daemon/cluster/table_store.h"
#include "daemon/status/cluster_view.h"

namespace facetrackd::cluster {

/// What a reload may change.
struct Offer {
  CameraLoads cameras;
  Load capacity = 0;
  std::string address;
};

/// The cameras that a pod is to run.
struct Share {
  Serial revision = 0;
  Epochs cameras;

  bool operator==(const Share&) const = default;
};

/// One pod's part in sharing the cameras: it renews its Lease, removes those of dead pods, follows
/// the table of owners and, while its name is the lowest, writes that. Thread-safe.
class Member {
 public:
  Member(ApiAccess access, std::string cluster, std::string pod, Offer offer,
         std::shared_ptr<ClusterView> view);

  void set_offer(Offer offer);

  /// Never null. It is another object after each change, and stays while the API server is away.
  std::shared_ptr<const Share> share() const;
  /// Says that the pod runs no other cameras than these.
  void confirm(const Share& share) { applied_ = share.revision; }

  /// Gives its cameras to the others, so they must have stopped. It takes two seconds at most.
  /// Without this call, the others find the pod dead.
  void leave();

 private:
  /// All that a plan, or the view, depends on.
  struct Inputs {
    Serial revision = 0;
    Pods pods;
    std::shared_ptr<const Offer> offer;

    bool operator==(const Inputs&) const = default;
  };

  void work();
  void step(const Inputs& inputs);
  bool has_news(const PodFacts& facts) const;
  void plan(const Inputs& inputs);
  void publish(Inputs inputs, const std::string& trouble);
  Inputs inputs() const;

  const ApiAccess access_;
  const std::string cluster_;
  const std::string pod_;
  const std::shared_ptr<ClusterView> view_;
  std::atomic<Serial> applied_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const Offer> offer_;
  std::shared_ptr<const Share> share_ = std::make_shared<Share>();

  // Of the thread:
  std::stop_source stop_;
  Leases leases_;
  TableStore store_;
  OwnLease lease_;
  LeaseWatch watch_;
  Serial read_for_ = 0;  ///< the highest revision that a Lease named when the table was read
  Serial written_ = 0;
  std::int64_t unknown_ = 0;
  Clock::time_point next_plan_;
  Inputs planned_;
  Inputs published_;
  std::string published_run_;

  std::jthread thread_;
};

}  // namespace facetrackd::cluster
