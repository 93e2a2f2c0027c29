#include "tracking/face_template.h"

#include <algorithm>
#include <cmath>

#include "tracking/patch.h"

namespace facetrackd {
namespace {

constexpr double kMemorySeconds = 0.4;
constexpr int kFirstShareOf256 = 51;

}  // namespace

FaceTemplate::FaceTemplate(const Appearance& first) : first_(first), target_(first) {
  std::ranges::transform(first, average_.begin(), [](std::int8_t cell) { return cell * 256; });
}

void FaceTemplate::learn(const Appearance& seen, double seconds) {
  const auto rate = static_cast<int>(std::lround(1024 * seconds / (seconds + kMemorySeconds)));
  for (std::size_t cell = 0; cell < seen.size(); ++cell) {
    average_[cell] += (seen[cell] * 256 - average_[cell]) * rate / 1024;
    const int mixed =
        (256 - kFirstShareOf256) * average_[cell] + kFirstShareOf256 * first_[cell] * 256;
    target_[cell] = static_cast<std::int8_t>((mixed + (1 << 15)) >> 16);
  }
}

double unlikeness(const Appearance& a, const Appearance& b) {
  // Two unrelated patterns differ by about 0.7 of their sizes together.
  const Appearance blank{};
  return cost_between(a, b) / (0.7 * (cost_between(a, blank) + cost_between(b, blank)) + 1);
}

}  // namespace facetrackd
