#pragma once

#include "daemon/outputs/output_plan.h"
#include "daemon/web/cluster/merged_status.h"

namespace facetrackd::web {

/// The routes whose answers cover the cluster. Thread-safe.
class ClusterRoutes {
 public:
  explicit ClusterRoutes(const OutputContext& context)
      : view_(context.cluster),
        cameras_(context.cameras),
        privacy_(context.privacy),
        status_(context.status) {}

  struct Setup {
    ListenAddress address;  ///< this pod's
    Credential credential;
    std::optional<HistorySettings> history;
  };

  /// For a request that is authorised. Nothing if it is for this pod to answer, as a single host
  /// would. Throws Refusal.
  std::optional<Reply> answer(const Request& request, const Setup& setup);

  /// The request that one below kPodRoutes stands for. Throws Refusal if this pod cannot answer it.
  Request own_request(const Request& request) const;

 private:
  std::vector<ClusterPod> pods(const Setup& setup) const;
  Reply stored_picture(const std::shared_ptr<Peers>& peers, const std::string& route,
                       const Request& request) const;

  const std::shared_ptr<const ClusterView> view_;
  const std::shared_ptr<const RunningCameras> cameras_;
  const std::shared_ptr<const PrivacyPolicy> privacy_;
  const std::function<ServiceStatus()> status_;
  MergedStatus merged_status_;
};

}  // namespace facetrackd::web
