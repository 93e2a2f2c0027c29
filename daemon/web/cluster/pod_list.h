// How a command learns of the cluster's pods from the daemon beside it.
#pragma once

#include "config/addresses.h"
#include "daemon/web/cluster/peers.h"

namespace facetrackd::web {

/// Where a server is reached from its own host, as `host:port`.
std::string local_address(const ListenAddress& listen);

/// The answer of /api/v1/pods.
std::string pod_list_json(const std::vector<ClusterPod>& pods);

/// The pods that the daemon at that address knows. Throws std::runtime_error.
std::shared_ptr<Peers> peers_of_daemon(const ListenAddress& listen, const std::string& token);

}  // namespace facetrackd::web
