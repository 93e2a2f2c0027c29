#pragma once

#include <string_view>

#include "daemon/pictures/clips/clip_store.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

/// The clip, or the range of its bytes that the request names. `store` may be null. Throws Refusal.
Reply clip_reply(const ClipStore* store, const PrivacyPolicy& privacy, std::string_view id,
                 const Request& request);

}  // namespace facetrackd::web
