// Compiled once for each Highway target, which is what this guard allows.
#if defined(FACETRACKD_CPU_STAGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FACETRACKD_CPU_STAGE_INL_H
#undef FACETRACKD_CPU_STAGE_INL_H
#else
#define FACETRACKD_CPU_STAGE_INL_H
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "detection/cascade/simd/vector_cascade.h"
#include "detection/cascade/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {

/// 32 bits for each window of a vector. Even and odd lanes part without a shuffle.
template <typename Vector>
struct Wide {
  Vector even;
  Vector odd;
};

struct Verdict {
  LaneBits passed = 0;    ///< or may have
  LaneBits doubtful = 0;  ///< the rounded total is too near the threshold to tell
};

HWY_INLINE hn::Mask<hn::ScalableTag<std::int16_t>> narrow_greater(const Wide<I32>& a,
                                                                  const Wide<I32>& b) {
  return hn::MaskFromVec(hn::OddEven(hn::BitCast(kI16, hn::VecFromMask(kI32, a.odd > b.odd)),
                                     hn::BitCast(kI16, hn::VecFromMask(kI32, a.even > b.even))));
}

HWY_INLINE Verdict verdict_on(const VectorStage& stage, const Wide<I32>& totals) {
  const auto above = [&](std::int32_t limit) HWY_ATTR {
    return bits_of(kI16, narrow_greater(totals, {hn::Set(kI32, limit), hn::Set(kI32, limit)}));
  };
  const LaneBits passed = above(stage.fails_below - 1);
  return {passed, passed & ~above(stage.passes_above)};
}

/// Adds up slices that are each small enough for 16 bits.
template <int kUnit>
HWY_INLINE Wide<I32> wide_sum(const TableLayout& layout, const std::uint16_t* origin,
                              const FeatureRect& rect, bool tilted) {
  const int lean = tilted ? 1 : 0;
  const auto corner = [&](int across, int down) HWY_ATTR {
    return hn::LoadU(kU16, origin + std::ptrdiff_t{kUnit} *
                                        layout.offset(rect.x + across - lean * down,
                                                      rect.y + down + lean * across, tilted));
  };
  const bool tall = rect.height > rect.width;
  const auto cut = [&](int at) HWY_ATTR {
    return tall ? corner(rect.width, at) - corner(0, at) : corner(at, rect.height) - corner(at, 0);
  };
  const int length = std::max(rect.width, rect.height);
  const int thickness = kNarrowPixels / std::max(1, std::min(rect.width, rect.height) << lean);
  Wide<I32> sum{hn::Zero(kI32), hn::Zero(kI32)};
  U16 before = cut(0);
  for (int at = 0; at < length; at += thickness) {
    const U16 after = cut(std::min(at + thickness, length));
    const auto slice = hn::BitCast(kU32, after - before);
    sum.even += hn::BitCast(kI32, hn::And(slice, hn::Set(kU32, 0xFFFF)));
    sum.odd += hn::BitCast(kI32, hn::ShiftRight<16>(slice));
    before = after;
  }
  return sum;
}

}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
