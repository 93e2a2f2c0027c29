#pragma once

#include <string>

#include "detection/image.h"

namespace facetrackd {

/// The bytes of a JPEG file. `quality` is from 1 to 100. Throws std::runtime_error.
std::string encode_jpeg(ColourView picture, int quality);

}  // namespace facetrackd
