// Sums of products within each 32-bit lane.

// Compiled once for each Highway target, which is what this guard allows.
#if defined(FACETRACKD_CPU_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FACETRACKD_CPU_PRODUCTS_INL_H
#undef FACETRACKD_CPU_PRODUCTS_INL_H
#else
#define FACETRACKD_CPU_PRODUCTS_INL_H
#endif

#include "base/simd/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {

/// Has the value worked out here, and kept in a register. g++ would otherwise put off all of a
/// loop's sums until its end, and run out of registers, or load a vector anew for each use.
HWY_INLINE I32 in_register(I32 values) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(values.raw));
#endif
  return values;
}

struct PlainProducts {
  /// Each lane of both holds two int16.
  static HWY_INLINE I32 add_pairs(I32 sum, I32 values, I32 weights) {
    return in_register(sum + pair_products(hn::BitCast(kI16, values), hn::BitCast(kI16, weights)));
  }

  /// Each lane holds four uint8 values, and four int8 weights. Two neighbouring products must add
  /// up within 16 bits.
  static HWY_INLINE I32 add_quads(I32 sum, I32 values, I32 weights) {
    return in_register(add_byte_products(sum, hn::BitCast(kU8, values), hn::BitCast(kI8, weights)));
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
/// In assembly, since Highway's only target with VNNI needs more than Cascade Lake has.
struct VnniProducts {
  static HWY_INLINE I32 add_pairs(I32 sum, I32 values, I32 weights) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(values.raw), "v"(weights.raw));
    return sum;
  }

  static HWY_INLINE I32 add_quads(I32 sum, I32 values, I32 weights) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(values.raw), "v"(weights.raw));
    return sum;
  }
};
#endif

}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
