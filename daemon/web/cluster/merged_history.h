// The history's routes, over all pods. They throw Refusal.
#pragma once

#include "daemon/web/cluster/peers.h"

namespace facetrackd::web {

Reply merged_counts_reply(const std::shared_ptr<Peers>& peers,
                          const std::vector<CameraSettings>& cameras, const Request& request);
Reply merged_tracks_reply(const std::shared_ptr<Peers>& peers, const Request& request);

}  // namespace facetrackd::web
