#pragma once

#include <string>

namespace facetrackd::cpu {

/// The SIMD instructions that this processor gets, such as "AVX2".
std::string instruction_set();

}  // namespace facetrackd::cpu
