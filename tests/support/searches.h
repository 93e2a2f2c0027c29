#pragma once

#include <string>

#include "engine/backend.h"

namespace facetrackd::test {

/// Runs `count` random searches of every kind in both: anywhere in the image, for faces of any
/// size, with targets near, far and blank. Describes the first difference, or returns "".
std::string first_match_difference(Backend& tuned, const GreyImage& image, int count);

}  // namespace facetrackd::test
