#pragma once

#include "daemon/web/cluster/peers.h"

namespace facetrackd::web {

/// The server-sent events of all pods, also of those that join later. `pods` gives them as they are
/// now. Throws Refusal.
Reply merged_events_reply(const std::shared_ptr<Peers>& peers,
                          std::function<std::vector<ClusterPod>()> pods, const Request& request);

}  // namespace facetrackd::web
