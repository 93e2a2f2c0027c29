// Plain loops, which the compiler vectorises for each target.

#include <algorithm>

#include "base/simd/scratch.h"
#include "base/simd/targets.h"
#include "detection/network/simd/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "detection/network/simd/shrink.cpp"
#include <hwy/foreach_target.h>
// Only after that:
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {
namespace {

template <int kChannels, int kShrink, typename Sum>
void mean_across(const Sum* HWY_RESTRICT sums, int samples, std::uint8_t* HWY_RESTRICT to) {
  for (int x = 0; x < samples; ++x) {
    for (int channel = 0; channel < kChannels; ++channel) {
      Sum sum = kShrink * kShrink / 2;
      for (int across = 0; across < kShrink; ++across) {
        sum += sums[(x * kShrink + across) * kChannels + channel];
      }
      to[x * kChannels + channel] = static_cast<std::uint8_t>(sum / Sum{kShrink * kShrink});
    }
  }
}

/// For any `shrink`. Vectors sum at every place sooner than single lanes do at the wanted ones.
template <int kChannels, typename Sum>
void mean_across_any(const Sum* HWY_RESTRICT sums, int shrink, int samples,
                     Sum* HWY_RESTRICT totals, std::uint8_t* HWY_RESTRICT to) {
  const int places = ((samples - 1) * shrink + 1) * kChannels;
  std::fill_n(totals, places, shrink * shrink / 2);
  for (int across = 0; across < shrink; ++across) {
    for (int place = 0; place < places; ++place) {
      totals[place] += sums[place + across * kChannels];
    }
  }
  // The quotient is exact up to a shrink of 2048.
  constexpr int kBits = 52;
  const std::uint64_t reciprocal = (std::uint64_t{1} << kBits) / shrink / shrink + 1;
  for (int x = 0; x < samples; ++x) {
    for (int channel = 0; channel < kChannels; ++channel) {
      to[x * kChannels + channel] =
          static_cast<std::uint8_t>(totals[x * shrink * kChannels + channel] * reciprocal >> kBits);
    }
  }
}

/// With a kShrink of 0, any `shrink` is taken, more slowly.
template <int kChannels, int kShrink, typename Sum>
void shrink_with(GreyView from, int shrink, GreySpan to, int first, int end) {
  thread_local Scratch<Sum> scratch;
  const int read = from.size.width;
  const int needed = to.size.width * shrink;
  Sum* const sums = scratch.take(2 * static_cast<std::size_t>(needed));
  for (int y = first; y < end; ++y) {
    std::copy_n(from.row(y * shrink), read, sums);
    for (int down = 1; down < shrink; ++down) {
      const std::uint8_t* HWY_RESTRICT row =
          from.row(std::min(y * shrink + down, from.size.height - 1));
      for (int x = 0; x < read; ++x) {
        sums[x] += row[x];
      }
    }
    for (int x = read; x < needed; ++x) {
      sums[x] = sums[x - kChannels];
    }
    if constexpr (kShrink > 0) {
      mean_across<kChannels, kShrink>(sums, to.size.width / kChannels, to.row(y));
    } else {
      mean_across_any<kChannels>(sums, shrink, to.size.width / kChannels, sums + needed, to.row(y));
    }
  }
}

template <int kChannels>
void shrink_channels(GreyView from, int shrink, GreySpan to, int first, int end) {
  (shrink == 2    ? shrink_with<kChannels, 2, std::uint16_t>
   : shrink == 3  ? shrink_with<kChannels, 3, std::uint16_t>
   : shrink == 4  ? shrink_with<kChannels, 4, std::uint16_t>
   : shrink <= 16 ? shrink_with<kChannels, 0, std::uint16_t>
                  : shrink_with<kChannels, 0, std::uint32_t>)(from, shrink, to, first, end);
}

void shrink_some(GreyView from, int channels, int shrink, GreySpan to, int first, int end) {
  if (shrink > 1) {
    (channels == 1 ? shrink_channels<1> : shrink_channels<2>)(from, shrink, to, first, end);
    return;
  }
  for (int y = first; y < end; ++y) {
    std::copy_n(from.row(y), from.size.width, to.row(y));
  }
}

}  // namespace
}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facetrackd::cpu {

HWY_EXPORT(shrink_some);

void shrink_rows(GreyView from, int channels, int shrink, GreySpan to, int first, int end) {
  HWY_DYNAMIC_DISPATCH(shrink_some)(from, channels, shrink, to, first, end);
}

}  // namespace facetrackd::cpu
#endif
