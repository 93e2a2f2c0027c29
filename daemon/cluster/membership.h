#pragma once

#include "daemon/cluster/pod_facts.h"
#include "daemon/status/cluster_view.h"

namespace facetrackd::cluster {

/// The cameras that this run of a pod is to have going.
Epochs share_of(const OwnerTable& table, const std::string& pod, const std::string& run);

/// What the table and the Leases say. It leaves out the name, `has_joined` and the trouble.
ClusterMembership membership_of(const std::string& pod, const OwnerTable& table, const Pods& pods,
                                const CameraLoads& cameras);

}  // namespace facetrackd::cluster
