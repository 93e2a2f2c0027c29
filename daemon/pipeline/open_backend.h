#pragma once

#include <memory>

#include "config/settings.h"
#include "tracking/backend.h"

namespace facetrackd {

/// Logs which back end it opened, and for `auto` why. A named one that is missing throws
/// BackendError. `threads` of 0 suits the back end.
std::unique_ptr<Backend> open_backend(BackendChoice choice, int threads);

}  // namespace facetrackd
