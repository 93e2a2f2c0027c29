// The tracker's work on appearances, in SIMD.
#pragma once

#include <cstdint>
#include <span>

#include "tracking/matching/matcher.h"

namespace facetrackd::matching {

struct LookSums {
  int cost = 0;
  int strengths = 0;  ///< of both together
};

/// cost_between and both strength_of, in one pass. Both have the same number of whole channels.
LookSums sum_looks(std::span<const std::int8_t> a, std::span<const std::int8_t> b);

inline constexpr int kFineLookBits = 7;

/// An appearance with that many bits after the point.
using FineLook = std::array<std::int16_t, std::tuple_size_v<Appearance>>;

/// A cell of a FineLook, moved by a `fraction` with 15 bits after the point.
constexpr int moved_towards(int from, int to, int fraction) {
  return from + (((to - from) * fraction + (1 << 14)) >> 15);
}

constexpr int rounded_cell(int fine) {
  return (fine + (1 << (kFineLookBits - 1))) >> kFineLookBits;
}

/// Each cell of `look` is moved_towards that of `seen`.
void blend_look(FineLook& look, const Appearance& seen, std::int16_t fraction);

/// The rounded_cell of each of `from`, moved_towards that of `to`.
void mix_looks(const FineLook& from, const FineLook& to, std::int16_t fraction, Appearance& mixed);

}  // namespace facetrackd::matching
