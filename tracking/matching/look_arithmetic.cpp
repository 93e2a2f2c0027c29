#include "tracking/matching/look_arithmetic.h"

#include "base/simd/targets.h"
#include "tracking/matching/match_arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tracking/matching/look_arithmetic.cpp"
#include <hwy/foreach_target.h>
// Only after that:
#include "base/simd/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {
namespace {

using matching::FineLook;
using matching::kFineLookBits;

constexpr hn::Rebind<std::int8_t, decltype(kI16)> kNarrowCells;

matching::LookSums compare_looks(std::span<const std::int8_t> a, std::span<const std::int8_t> b) {
  const std::uint8_t* const weights = matching::tables().weights.data();
  I32 cost = hn::Zero(kI32);
  I32 strengths = hn::Zero(kI32);
  for (std::size_t first = 0; first < a.size(); first += kWindowCells) {
    for (int cell = 0; cell < kWindowCells; cell += 2 * kLanes) {
      const I8 one = hn::LoadU(kI8, &a[first + cell]);
      const I8 other = hn::LoadU(kI8, &b[first + cell]);
      const I8 weight = hn::BitCast(kI8, hn::LoadU(kU8, weights + cell));
      cost = add_byte_products(cost, byte_distance(one, other), weight);
      strengths = add_byte_products(strengths, hn::BitCast(kU8, hn::Abs(one)), weight);
      strengths = add_byte_products(strengths, hn::BitCast(kU8, hn::Abs(other)), weight);
    }
  }
  return {total_of(cost), total_of(strengths)};
}

HWY_INLINE I16 towards(I16 from, I16 to, std::int16_t fraction) {
  return from + hn::MulFixedPoint15(to - from, hn::Set(kI16, fraction));
}

void blend_cells(FineLook& look, const Appearance& seen, std::int16_t fraction) {
  for (std::size_t cell = 0; cell < look.size(); cell += kLanes) {
    const I16 to =
        hn::ShiftLeft<kFineLookBits>(hn::PromoteTo(kI16, hn::LoadU(kNarrowCells, &seen[cell])));
    hn::StoreU(towards(hn::LoadU(kI16, &look[cell]), to, fraction), kI16, &look[cell]);
  }
}

void mix_cells(const FineLook& from, const FineLook& to, std::int16_t fraction, Appearance& mixed) {
  const I16 half = hn::Set(kI16, 1 << (kFineLookBits - 1));
  for (std::size_t cell = 0; cell < from.size(); cell += kLanes) {
    const I16 fine = towards(hn::LoadU(kI16, &from[cell]), hn::LoadU(kI16, &to[cell]), fraction);
    hn::StoreU(hn::DemoteTo(kNarrowCells, hn::ShiftRight<kFineLookBits>(fine + half)), kNarrowCells,
               &mixed[cell]);
  }
}

}  // namespace
}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facetrackd::cpu {

HWY_EXPORT(compare_looks);
HWY_EXPORT(blend_cells);
HWY_EXPORT(mix_cells);

}  // namespace facetrackd::cpu

namespace facetrackd::matching {

LookSums sum_looks(std::span<const std::int8_t> a, std::span<const std::int8_t> b) {
  using namespace cpu;
  return HWY_DYNAMIC_DISPATCH(compare_looks)(a, b);
}

void blend_look(FineLook& look, const Appearance& seen, std::int16_t fraction) {
  using namespace cpu;
  HWY_DYNAMIC_DISPATCH(blend_cells)(look, seen, fraction);
}

void mix_looks(const FineLook& from, const FineLook& to, std::int16_t fraction, Appearance& mixed) {
  using namespace cpu;
  HWY_DYNAMIC_DISPATCH(mix_cells)(from, to, fraction, mixed);
}

}  // namespace facetrackd::matching
#endif
