// Products of bytes and of int16, and what else Highway 1.0 lacks for them.

// Compiled once for each Highway target, which is what this guard allows.
#if defined(FACETRACKD_SIMD_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FACETRACKD_SIMD_PRODUCTS_INL_H
#undef FACETRACKD_SIMD_PRODUCTS_INL_H
#else
#define FACETRACKD_SIMD_PRODUCTS_INL_H
#endif

#include "base/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {

inline constexpr hn::ScalableTag<std::int8_t> kI8;

using U8 = hn::Vec<hn::ScalableTag<std::uint8_t>>;
using I8 = hn::Vec<hn::ScalableTag<std::int8_t>>;

/// The sum of each two neighbouring products.
HWY_INLINE I32 pair_products(I16 values, I16 weights) {
  I32 rest = hn::Zero(kI32);
  const I32 some = hn::ReorderWidenMulAccumulate(kI32, values, weights, hn::Zero(kI32), rest);
  return hn::RearrangeToOddPlusEven(some, rest);
}

/// Likewise. Each sum must fit 16 bits.
HWY_INLINE I16 pair_products(U8 values, I8 weights) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return I16{_mm512_maddubs_epi16(values.raw, weights.raw)};
#elif HWY_TARGET == HWY_AVX2
  return I16{_mm256_maddubs_epi16(values.raw, weights.raw)};
#elif HWY_TARGET == HWY_SSE4
  return I16{_mm_maddubs_epi16(values.raw, weights.raw)};
#else
  const U16 bytes = hn::BitCast(kU16, values);
  const I16 factors = hn::BitCast(kI16, weights);
  return hn::BitCast(kI16, bytes & hn::Set(kU16, 255)) *
             hn::ShiftRight<8>(hn::ShiftLeft<8>(factors)) +
         hn::BitCast(kI16, hn::ShiftRight<8>(bytes)) * hn::ShiftRight<8>(factors);
#endif
}

/// Adds four products to each lane. Each two neighbours must add up within 16 bits.
HWY_INLINE I32 add_byte_products(I32 sum, U8 values, I8 weights) {
  return sum + pair_products(pair_products(values, weights), hn::Set(kI16, 1));
}

HWY_INLINE U8 byte_distance(I8 a, I8 b) {
  return hn::BitCast(kU8, hn::Max(a, b)) - hn::BitCast(kU8, hn::Min(a, b));
}

/// The lanes of `first` and then of `second`, each clamped to a byte.
HWY_INLINE I8 saturated_bytes(I16 first, I16 second) {
#if HWY_TARGET == HWY_AVX2
  return I8{_mm256_permute4x64_epi64(_mm256_packs_epi16(first.raw, second.raw), 0xD8)};
#else
  const hn::Half<decltype(kI8)> half;
  return hn::Combine(kI8, hn::DemoteTo(half, second), hn::DemoteTo(half, first));
#endif
}

HWY_INLINE int total_of(I32 sums) {
  return hn::GetLane(hn::SumOfLanes(kI32, sums));
}

}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
