// Nothing is rounded between the axes, so whole rows of pixels are mixed first, and then columns.

#include "tracking/matching/cell_sampler.h"

#include "base/simd/scratch.h"
#include "base/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tracking/matching/cell_sampler.cpp"
#include <hwy/foreach_target.h>
// Only after that:
#include "base/simd/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {
namespace {

using matching::kMostTaps;
using matching::SampleTap;

/// A mixed pixel is kept less this, since the products that follow take signed 16 bits.
constexpr int kBias = 1 << 15;
constexpr int kMostCells = matching::kMostPatchSide + matching::kMostOverrun;

/// So many mixed pixels fill 128 bits. They are weighed at once, which is quicker than gathering.
constexpr int kRunPixels = 8;

/// For each cell, a run of mixed pixels that some of its taps lie in.
struct Runs {
  /// Where a cell's weights are, so that one vector has those of every fourth cell.
  static constexpr int place_of(int x) {
    const int lane = x % kWideLanes;
    return kRunPixels * (x - lane + lane % 4 * (kWideLanes / 4) + lane / 4);
  }

  std::array<int, kMostCells> starts;
  alignas(64) std::array<std::int16_t, kMostCells * kRunPixels> weights;
};

/// The pixels that a row of cells reads, and how.
struct Columns {
  Columns(const Window& centre, int side, int frame_width)
      : taps(matching::taps_per_cell(centre.cell_width)) {
    const auto column = [&](int x, int tap) {
      return matching::sample_tap(centre.x + (x - side / 2) * centre.cell_width, centre.cell_width,
                                  tap, taps, frame_width);
    };
    // A whole vector of them, if the picture has so many.
    count = std::max(column(side - 1, taps - 1).second + 1 - column(0, 0).first,
                     std::min(2 * kLanes, frame_width));
    first = std::min(column(0, 0).first, frame_width - count);
    int taps_in_run = taps;
    while ((taps_in_run - 1) * centre.cell_width / taps >= (kRunPixels - 2) * kPixel) {
      --taps_in_run;
    }
    run_count = divide_up(taps, taps_in_run);
    const int cells = round_up(side, kWideLanes);
    for (int tap = 0; tap < taps; ++tap) {
      Runs& own = runs[tap / taps_in_run];
      if (tap % taps_in_run == 0) {
        std::fill_n(own.weights.begin(), cells * kRunPixels, 0);
        for (int x = 0; x < cells; ++x) {
          own.starts[x] = column(std::min(x, side - 1), tap).first - first;
        }
      }
      for (int x = 0; x < side; ++x) {
        // The second pixel follows the first, or else has no share.
        const SampleTap pair = column(x, tap);
        const int place = Runs::place_of(x) + pair.first - first - own.starts[x];
        own.weights[place] += 64 - pair.share;
        own.weights[place + 1] += pair.share;
      }
    }
  }

  int taps;
  int first;
  int count;
  int run_count;
  std::array<Runs, kMostTaps> runs;
};

/// Each 128 bits of `low`, and then the same of `high`.
template <typename Tag>
HWY_INLINE void store_alternately(Tag tag, hn::Vec<Tag> low, hn::Vec<Tag> high, std::int16_t* to) {
  if constexpr (hn::MaxLanes(Tag()) == kRunPixels) {
    hn::StoreU(low, tag, to);
    hn::StoreU(high, tag, to + kRunPixels);
  } else {
    const hn::Half<Tag> half;
    store_alternately(half, hn::LowerHalf(half, low), hn::LowerHalf(half, high), to);
    store_alternately(half, hn::UpperHalf(half, low), hn::UpperHalf(half, high),
                      to + hn::MaxLanes(tag));
  }
}

/// The runs of every fourth cell.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_runs(Tag tag, const std::int16_t* mixed, const int* starts) {
  if constexpr (hn::MaxLanes(Tag()) == kRunPixels) {
    return hn::LoadU(tag, mixed + *starts);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_runs(half, mixed, starts + hn::MaxLanes(half) / 2),
                       load_runs(half, mixed, starts));
  }
}

template <int kTaps>
void mix_down(GreyView pixels, const SampleTap* rows, std::int16_t* HWY_RESTRICT mixed) {
  const int count = pixels.size.width;
  if (count < 2 * kLanes) {
    for (int x = 0; x < count; ++x) {
      int sum = -kBias;
      for (const auto [upper, lower, share] : std::span(rows, kTaps)) {
        sum += (64 - share) * pixels.at(x, upper) + share * pixels.at(x, lower);
      }
      mixed[x] = static_cast<std::int16_t>(sum);
    }
    return;
  }
  for (int start = 0; start < count; start += 2 * kLanes) {
    // The last vector overlaps the one before, so that no pixel past the picture is read.
    const int x = std::min(start, count - 2 * kLanes);
    U16 low = hn::Set(kU16, kBias);
    U16 high = low;
    HWY_UNROLL(4)
    for (int tap = 0; tap < kTaps; ++tap) {
      const auto [upper, lower, share] = rows[tap];
      const U8 above = hn::LoadU(kU8, &pixels.at(x, upper));
      const U8 below = hn::LoadU(kU8, &pixels.at(x, lower));
      const I8 shares = hn::BitCast(kI8, hn::Set(kU16, share << 8 | (64 - share)));
      low = low + hn::BitCast(kU16, pair_products(hn::InterleaveLower(kU8, above, below), shares));
      high =
          high + hn::BitCast(kU16, pair_products(hn::InterleaveUpper(kU8, above, below), shares));
    }
    store_alternately(kI16, hn::BitCast(kI16, low), hn::BitCast(kI16, high), mixed + x);
  }
}

/// In each 128 bits, the totals of the four vectors' lanes there.
HWY_INLINE I32 totals_of(I32 a, I32 b, I32 c, I32 d) {
  const hn::ScalableTag<std::int64_t> wide;
  const auto ab =
      hn::BitCast(wide, hn::InterleaveLower(kI32, a, b) + hn::InterleaveUpper(kI32, a, b));
  const auto cd =
      hn::BitCast(wide, hn::InterleaveLower(kI32, c, d) + hn::InterleaveUpper(kI32, c, d));
  return hn::BitCast(kI32, hn::InterleaveLower(wide, ab, cd)) +
         hn::BitCast(kI32, hn::InterleaveUpper(wide, ab, cd));
}

template <int kRuns>
void mix_across(ImageView<const std::int16_t> mixed, const Columns& columns, int samples, int side,
                std::int16_t* HWY_RESTRICT greys) {
  const hn::Rebind<std::int16_t, decltype(kI32)> narrow;
  const I32 offset = hn::Set(kI32, 128 * samples + 64 * kBias * columns.taps);
  // mean_grey without a division: the quotient is exact for every sum that can occur.
  const F32 reciprocal = hn::Set(kF32, 1.0F / static_cast<float>(samples));
  // Backwards, since a row's last vector runs over into the next row's first.
  for (int x = round_up(side, kWideLanes) - kWideLanes; x >= 0; x -= kWideLanes) {
    for (int y = 0; y < mixed.size.height; ++y) {
      I32 parts[4] = {};
      HWY_UNROLL(4)
      for (int part = 0; part < 4; ++part) {
        parts[part] = hn::Zero(kI32);
        HWY_UNROLL(4)
        for (int run = 0; run < kRuns; ++run) {
          const Runs& runs = columns.runs[run];
          parts[part] =
              parts[part] +
              pair_products(load_runs(kI16, mixed.row(y), &runs.starts[x + part]),
                            hn::Load(kI16, &runs.weights[kRunPixels * x + part * kLanes]));
        }
      }
      const I32 sum = totals_of(parts[0], parts[1], parts[2], parts[3]) + offset;
      const F32 mean =
          (hn::ConvertTo(kF32, hn::ShiftRight<8>(sum)) + hn::Set(kF32, 0.5F)) * reciprocal;
      hn::StoreU(hn::DemoteTo(narrow, hn::ConvertTo(kI32, mean)), narrow, greys + y * side + x);
    }
  }
}

void sample_square(GreyView frame, const Window& centre, int side, std::int16_t* greys) {
  // So many rows are mixed down, and then across while they are in the cache.
  constexpr int kBandRows = 15;
  constexpr std::array kMixDown{mix_down<1>, mix_down<2>, mix_down<3>, mix_down<4>};
  constexpr std::array kMixAcross{mix_across<1>, mix_across<2>, mix_across<3>, mix_across<4>};
  const Columns columns(centre, side, frame.size.width);
  const GreyView pixels{
      frame.pixels + columns.first, {columns.count, frame.size.height}, frame.stride};
  const int taps = matching::taps_per_cell(centre.cell_height);
  const int pitch = round_up(columns.count + kRunPixels, kLanes);
  thread_local Scratch<std::int16_t> room;
  std::int16_t* const mixed = room.take(static_cast<std::size_t>(kBandRows) * pitch);
  std::array<std::array<SampleTap, kMostTaps>, matching::kMostPatchSide> rows;
  for (int tap = 0; tap < taps; ++tap) {
    for (int y = 0; y < side; ++y) {
      rows[y][tap] = matching::sample_tap(centre.y + (y - side / 2) * centre.cell_height,
                                          centre.cell_height, tap, taps, frame.size.height);
    }
  }
  for (int top = 0; top < side; top += kBandRows) {
    const int height = std::min(kBandRows, side - top);
    for (int y = 0; y < height; ++y) {
      kMixDown[taps - 1](pixels, rows[top + y].data(), mixed + y * pitch);
    }
    kMixAcross[columns.run_count - 1]({mixed, {columns.count, height}, pitch}, columns,
                                      taps * columns.taps, side, greys + top * side);
  }
}

}  // namespace
}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facetrackd::cpu {

HWY_EXPORT(sample_square);

}  // namespace facetrackd::cpu

namespace facetrackd::matching {

void sample_cells(GreyView frame, const Window& centre, int side, std::int16_t* greys) {
  using namespace cpu;
  HWY_DYNAMIC_DISPATCH(sample_square)(frame, centre, side, greys);
}

}  // namespace facetrackd::matching
#endif
