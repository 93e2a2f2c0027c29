#include "tracking/matching/window_cost.h"

#include "base/simd/targets.h"
#include "tracking/matching/match_arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tracking/matching/window_cost.cpp"
#include <hwy/foreach_target.h>
// Only after that:
#include "base/simd/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {
namespace {

using matching::Candidate;
using matching::kEdgeScale;

/// Scales legendre_1 so that a fixed-point product with a slope is light_at.
constexpr int kTermScale = 1 << 6;
/// So many vectors of any channel add up within 16 bits.
constexpr int kSummedVectors = 6;

struct CellTables {
  using Cells = std::array<std::int16_t, kWindowCells>;

  CellTables() {
    for (int cell = 0; cell < kWindowCells; ++cell) {
      across[cell] = kTermScale * matching::legendre_1(cell % kWindowSide);
      down[cell] = kTermScale * matching::legendre_1(cell / kWindowSide);
      weights[cell] = static_cast<std::int8_t>(matching::tables().weights[cell]);
    }
  }

  alignas(64) Cells across;
  alignas(64) Cells down;
  alignas(64) std::array<std::int8_t, kWindowCells> weights;
};

const CellTables& cell_tables() {
  static const CellTables made;
  return made;
}

HWY_INLINE I16 all(int value) {
  return hn::Set(kI16, static_cast<std::int16_t>(value));
}

HWY_INLINE I16 load(const std::int16_t* cells) {
  return hn::LoadU(kI16, cells);
}

/// Of a window's cells, each raised to `least`.
template <bool kRaises>
HWY_INLINE int sum_cells(const std::int16_t* cells, int least = 0) {
  I32 sum = hn::Zero(kI32);
  HWY_UNROLL(6)
  for (int first = 0; first < kWindowCells; first += kSummedVectors * kLanes) {
    I16 some = hn::Zero(kI16);
    HWY_UNROLL(6)
    for (int vector = 0; vector < kSummedVectors; ++vector) {
      const I16 values = load(cells + first + vector * kLanes);
      some = some + (kRaises ? hn::Max(values, all(least)) : values);
    }
    sum = sum + pair_products(some, all(1));
  }
  return total_of(sum);
}

/// A window's mean shading, and the slopes of its light.
struct Light {
  int mean;
  int across;
  int down;
};

/// The columns of a window's cells repeat after so many vectors.
constexpr int kColumnPeriod = 3;
constexpr int kPeriodCells = kColumnPeriod * kLanes;
static_assert(kPeriodCells % kWindowSide == 0);
static_assert(kWindowCells % (kSummedVectors * kPeriodCells) == 0);

HWY_INLINE Light fit_light(const std::int16_t* cells, const CellTables& table) {
  I32 sum = hn::Zero(kI32);
  I32 moment_across = hn::Zero(kI32);
  I32 moment_down = hn::Zero(kI32);
  for (int first = 0; first < kWindowCells; first += kSummedVectors * kPeriodCells) {
    HWY_UNROLL(3)
    for (int phase = 0; phase < kColumnPeriod; ++phase) {
      I16 columns = hn::Zero(kI16);
      HWY_UNROLL(6)
      for (int period = 0; period < kSummedVectors; ++period) {
        const int cell = first + period * kPeriodCells + phase * kLanes;
        columns = columns + load(cells + cell);
        moment_down = moment_down + pair_products(load(cells + cell), load(&table.down[cell]));
      }
      sum = sum + pair_products(columns, all(1));
      moment_across = moment_across + pair_products(columns, load(&table.across[phase * kLanes]));
    }
  }
  return {matching::mean_of_cells(total_of(sum)),
          matching::light_slope(total_of(moment_across) / kTermScale),
          matching::light_slope(total_of(moment_down) / kTermScale)};
}

/// Writes the shading less its light, at the edges' scale, and returns the sum of its sizes.
HWY_INLINE int flatten(const std::int16_t* cells, Light light, const CellTables& table,
                       std::int16_t* HWY_RESTRICT flat) {
  I16 by_column[kColumnPeriod] = {};
  HWY_UNROLL(3)
  for (int phase = 0; phase < kColumnPeriod; ++phase) {
    by_column[phase] = all(light.mean) +
                       hn::MulFixedPoint15(all(light.across), load(&table.across[phase * kLanes]));
  }
  const I16 down = all(light.down);
  I32 sizes = hn::Zero(kI32);
  for (int first = 0; first < kWindowCells; first += kSummedVectors * kLanes) {
    I16 some = hn::Zero(kI16);
    HWY_UNROLL(6)
    for (int vector = 0; vector < kSummedVectors; ++vector) {
      const int cell = first + vector * kLanes;
      const I16 value = load(cells + cell) - by_column[vector % kColumnPeriod] -
                        hn::MulFixedPoint15(down, load(&table.down[cell]));
      hn::Store(value * all(kEdgeScale), kI16, flat + cell);
      some = some + hn::Abs(value);
    }
    sizes = sizes + pair_products(some, all(1));
  }
  return total_of(sizes);
}

/// Compares several windows step by step. Each step ends in a sum and a division, whose wait the
/// processor fills with the next window's work.
template <bool kDescribes>
class Comparison {
 public:
  Comparison(const matching::WindowStrips& strips, const Appearance& target,
             std::span<Candidate> windows, std::int8_t* appearance)
      : strips_(strips), target_(target), appearance_(appearance) {
    for (Candidate& window : windows) {
      window.cost = 0;
      open_[count_++].window = &window;
    }
  }

  void add_edges(int channel) {
    for (Open& each : open()) {
      each.sum = sum_cells<false>(cells_of(each, channel));
      each.mean = kEdgeScale * matching::mean_of_cells(each.sum / kEdgeScale);
    }
    for (Open& each : open()) {
      // |a - b| is 2 max(a, b) - a - b.
      const int sizes = 2 * sum_cells<true>(cells_of(each, channel), each.mean) - each.sum -
                        kWindowCells * each.mean;
      each.gain = matching::contrast_gain(channel, sizes / kEdgeScale);
    }
    for (const Open& each : open()) {
      each.window->cost += cost_of<true>(cells_of(each, channel), each, channel);
    }
    close_costly();
  }

  void add_shading(bool fits_light) {
    alignas(64) std::int16_t flat[matching::kMostCandidates][kWindowCells];
    for (Open& each : open()) {
      const Light light = fit_light(cells_of(each, 0), table_);
      each.light = fits_light ? light : Light{light.mean, 0, 0};
    }
    for (int index = 0; index < count_; ++index) {
      Open& each = open_[index];
      each.gain =
          matching::contrast_gain(0, flatten(cells_of(each, 0), each.light, table_, flat[index]));
    }
    for (int index = 0; index < count_; ++index) {
      open_[index].window->cost += cost_of<false>(flat[index], open_[index], 0);
    }
  }

 private:
  /// A window whose cost is still within its limit, and what is known of its current channel.
  struct Open {
    Candidate* window;
    int sum;
    int mean;
    int gain;
    Light light;
  };

  std::span<Open> open() { return std::span(open_).first(count_); }

  const std::int16_t* cells_of(const Open& each, int channel) const {
    return strips_[channel] + each.window->down * kWindowSide;
  }

  void close_costly() {
    int kept = 0;
    for (const Open& each : open()) {
      Candidate* const window = each.window;
      open_[kept].window = window;
      kept += window->cost <= window->limit ? 1 : 0;
    }
    count_ = kept;
  }

  template <bool kHasMean>
  HWY_INLINE int cost_of(const std::int16_t* cells, const Open& each, int channel) const {
    const I16 mean = all(kHasMean ? each.mean : 0);
    const I16 gain = all(each.gain);
    const std::int8_t* const wanted = &target_[channel * kWindowCells];
    I32 cost = hn::Zero(kI32);
    HWY_UNROLL(6)
    for (int cell = 0; cell < kWindowCells; cell += 2 * kLanes) {
      const I8 values =
          hn::Max(saturated_bytes(hn::MulFixedPoint15(load(cells + cell) - mean, gain),
                                  hn::MulFixedPoint15(load(cells + cell + kLanes) - mean, gain)),
                  hn::Set(kI8, -127));
      cost = add_byte_products(cost, byte_distance(values, hn::LoadU(kI8, wanted + cell)),
                               hn::Load(kI8, &table_.weights[cell]));
      if constexpr (kDescribes) {
        hn::StoreU(values, kI8, appearance_ + channel * kWindowCells + cell);
      }
    }
    return total_of(cost);
  }

  const CellTables& table_ = cell_tables();
  const matching::WindowStrips& strips_;
  const Appearance& target_;
  std::int8_t* appearance_;
  std::array<Open, matching::kMostCandidates> open_;
  int count_ = 0;
};

void compare_windows(const matching::WindowStrips& strips, bool fits_light,
                     const Appearance& target, std::span<Candidate> windows,
                     std::int8_t* appearance) {
  const auto run = [&](auto&& comparison) {
    // Edges first: they take less work, and tell a shifted face apart sooner.
    comparison.add_edges(2);
    comparison.add_edges(1);
    comparison.add_shading(fits_light);
  };
  if (appearance != nullptr) {
    run(Comparison<true>(strips, target, windows, appearance));
  } else {
    run(Comparison<false>(strips, target, windows, nullptr));
  }
}

/// Tables::root_of_step. No root is so near a half that a float rounds it the other way.
HWY_INLINE void store_edges(const std::int16_t* from, const std::int16_t* to, std::int16_t* edges) {
  const hn::Rebind<std::int16_t, decltype(kI32)> narrow;
  const I32 step = hn::PromoteTo(kI32, hn::Abs(hn::LoadU(narrow, to) - hn::LoadU(narrow, from)));
  const I32 root = hn::NearestInt(hn::Sqrt(hn::ConvertTo(kF32, hn::ShiftLeft<8>(step))));
  hn::StoreU(hn::DemoteTo(narrow, root) * hn::Set(narrow, kEdgeScale), narrow, edges);
}

void edges_of_square(const std::int16_t* shading, int side, std::int16_t* across,
                     std::int16_t* down) {
  for (int cell = side; cell < side * (side - 1); cell += kWideLanes) {
    store_edges(shading + cell - 1, shading + cell + 1, across + cell);
    store_edges(shading + cell - side, shading + cell + side, down + cell);
  }
}

}  // namespace
}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facetrackd::cpu {

HWY_EXPORT(compare_windows);
HWY_EXPORT(edges_of_square);

}  // namespace facetrackd::cpu

namespace facetrackd::matching {

void find_edges(const std::int16_t* shading, int side, std::int16_t* across, std::int16_t* down) {
  using namespace cpu;
  HWY_DYNAMIC_DISPATCH(edges_of_square)(shading, side, across, down);
}

void find_costs(const WindowStrips& strips, bool fits_light, const Appearance& target,
                std::span<Candidate> windows, std::int8_t* appearance) {
  using namespace cpu;
  HWY_DYNAMIC_DISPATCH(compare_windows)(strips, fits_light, target, windows, appearance);
}

}  // namespace facetrackd::matching
#endif
