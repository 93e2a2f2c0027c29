#pragma once

#include <memory>

#include "gpu/cuda/pass_scanner.h"
#include "models/cascade.h"

namespace facetrackd::cuda {

std::unique_ptr<PassScanner> make_ilbp_scanner(const Cascade& cascade);

}  // namespace facetrackd::cuda
