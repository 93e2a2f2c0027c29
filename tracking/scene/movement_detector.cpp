#include "tracking/scene/movement_detector.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace facetrackd {
namespace {

/// In grey levels; well above what noise and compression do to a cell.
constexpr int kLeastCellChange = 12;
/// Fewer than a person far away covers, and more than a camera's clock does.
constexpr int kLeastChangedCells = kWindowCells / 100;

}  // namespace

bool MovementDetector::observe(const Appearance& seen) {
  const Appearance before = std::exchange(before_, seen).value_or(seen);
  std::array<int, kWindowCells> changes{};
  for (int cell = 0; cell < kWindowCells; ++cell) {
    changes[cell] = seen[cell] - before[cell];
  }
  std::ranges::nth_element(changes, changes.begin() + kWindowCells / 2);
  const int median = changes[kWindowCells / 2];
  return std::ranges::count_if(changes, [&](int change) {
           return std::abs(change - median) > kLeastCellChange;
         }) >= kLeastChangedCells;
}

}  // namespace facetrackd
