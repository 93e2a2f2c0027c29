#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace facetrackd {

/// 16 hexadecimal digits that cannot be foreseen.
inline std::string random_word() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace facetrackd
