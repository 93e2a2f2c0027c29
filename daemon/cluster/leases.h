// The pods' Leases, as Kubernetes stores them. A pod is a member for as long as it has one.
#pragma once

#include <chrono>

#include "daemon/cluster/kubernetes_api.h"
#include "daemon/cluster/pod_facts.h"

namespace facetrackd::cluster {

inline constexpr std::chrono::seconds kRenewalInterval(2);
inline constexpr std::chrono::seconds kLeaseDuration(10);

struct Lease {
  std::string pod;
  std::string uid;      ///< empty for one that is yet to be made
  std::string version;  ///< likewise
  PodFacts facts;
};

struct LeaseList {
  std::vector<Lease> leases;
  std::string version;
};

/// One cluster's. For one thread. Methods throw std::exception.
class Leases {
 public:
  Leases(const ApiAccess& access, std::string cluster, std::stop_token stop);

  LeaseList list();
  std::optional<Lease> get(const std::string& pod);
  /// Creates or renews it. Nothing if the stored one is not as its `uid` and `version` say.
  std::optional<Lease> write(const Lease& lease);
  void remove_unless_renewed(const Lease& lease);
  /// For a stop, so it waits only briefly.
  void release(const Lease& lease);
  /// As KubernetesApi::watch.
  void watch(const std::string& version, const std::function<void(Lease, bool is_deleted)>& tell);

 private:
  std::string selector() const;

  const std::string cluster_;
  KubernetesApi api_;
};

}  // namespace facetrackd::cluster
