// Requests that one pod answers in another's place. All throw Refusal.
#pragma once

#include "daemon/pictures/privacy_policy.h"
#include "daemon/web/cluster/peers.h"

namespace facetrackd::web {

/// One of a camera's routes, from its owner. `route` is below /api/v1/, here and in the others.
Reply ask_owner(const std::shared_ptr<Peers>& peers, const std::string& owner,
                const std::shared_ptr<const PrivacyPolicy>& privacy, const std::string& camera,
                const std::string& route, const Request& request);

/// For the owner. A new configuration reaches pods at different times, so a view leaves only while
/// both have the same privacy settings for it.
void check_same_privacy(const PrivacyPolicy& privacy, const std::string& camera,
                        const Request& request);

/// A shot or a clip, from the pod that has it. `likeliest` is asked before the others.
Reply find_stored(const std::shared_ptr<Peers>& peers, const std::string& likeliest,
                  const std::string& route, const Request& request);

/// Deletes a track in each pod that has it.
Reply delete_everywhere(const std::shared_ptr<Peers>& peers, const std::string& route);

}  // namespace facetrackd::web
