// Compiled once for each Highway target, which is what this guard allows.
#if defined(FACETRACKD_CPU_HAAR_STAGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FACETRACKD_CPU_HAAR_STAGE_INL_H
#undef FACETRACKD_CPU_HAAR_STAGE_INL_H
#else
#define FACETRACKD_CPU_HAAR_STAGE_INL_H
#endif

#include <array>
#include <cstdint>

#include "detection/cascade/simd/stage-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {

/// A narrow value moves to the top of a 32-bit lane, which multiplies it by this.
inline constexpr float kWidening = 1 << 16;

/// A vector of windows.
struct Windows {
  const std::uint16_t* origin = nullptr;
  Wide<F32> normalisers;  ///< divided by kWidening, which is exact
};

HWY_INLINE Wide<F32> load_normalisers(const float* normalisers) {
  const F32 scale = hn::Set(kF32, 1 / kWidening);
  const F32 first = hn::LoadU(kF32, normalisers) * scale;
  const F32 second = hn::LoadU(kF32, normalisers + kWideLanes) * scale;
  return {hn::ConcatEven(kF32, second, first), hn::ConcatOdd(kF32, second, first)};
}

/// Runs the stages of a Haar cascade on vectors of windows. An offset counts `kUnit` entries.
template <int kUnit>
class HaarRunner {
 public:
  HaarRunner(const Cascade& source, const VectorCascade& cascade)
      : nodes_(source.nodes.data()), cascade_(cascade) {}

  /// Several vectors at once share the reading of the decisions.
  template <std::size_t kCount>
  HWY_INLINE std::array<Verdict, kCount> run(int stage_index,
                                             const std::array<Windows, kCount>& windows) const {
    const VectorStage& stage = cascade_.stages[stage_index];
    std::array<Wide<I32>, kCount> totals{};
    totals.fill({hn::Set(kI32, stage.base), hn::Set(kI32, stage.base)});
    const Decision* decision = cascade_.decisions.data() + stage.first_decision;
    const Decision* const end = decision + stage.decision_count;
    for (; decision != end; ++decision) {
      std::array<Answers, kCount> so_far{};
      ask(*decision, windows, [&](std::size_t vector, const Answers& yes) HWY_ATTR {
        so_far[vector] = yes;
        add_gain(*decision, yes, totals[vector]);
      });
      while (!decision->ends_chain) {
        ++decision;
        ask(*decision, windows, [&](std::size_t vector, const Answers& yes) HWY_ATTR {
          so_far[vector] = {hn::And(so_far[vector].even, yes.even),
                            hn::And(so_far[vector].odd, yes.odd)};
          add_gain(*decision, so_far[vector], totals[vector]);
        });
      }
    }
    std::array<Verdict, kCount> verdicts;
    for (std::size_t vector = 0; vector < kCount; ++vector) {
      verdicts[vector] = verdict_on(stage, totals[vector]);
    }
    return verdicts;
  }

 private:
  using Answers = Wide<hn::Mask<hn::ScalableTag<std::int32_t>>>;

  static HWY_INLINE void add_gain(const Decision& decision, const Answers& yes, Wide<I32>& total) {
    const I32 gain = hn::Set(kI32, decision.gain);
    total.even += hn::IfThenElseZero(yes.even, gain);
    total.odd += hn::IfThenElseZero(yes.odd, gain);
  }

  template <std::size_t kCount, typename Take>
  HWY_INLINE void ask(const Decision& decision, const std::array<Windows, kCount>& windows,
                      Take take) const {
    if (decision.form == Form::kOnePair) {
      ask_narrow<1>(decision, windows, take);
    } else if (decision.form == Form::kTwoPairs) {
      ask_narrow<2>(decision, windows, take);
    } else if (decision.form == Form::kFourPairs) {
      ask_narrow<4>(decision, windows, take);
    } else {
      HWY_UNROLL(4)
      for (std::size_t vector = 0; vector < kCount; ++vector) {
        take(vector, ask_wide(decision, windows[vector]));
      }
    }
  }

  static HWY_INLINE U16 entry(const std::uint16_t* origin, int offset) {
    return hn::LoadU(kU16, origin + std::ptrdiff_t{offset} * kUnit);
  }

  static HWY_INLINE hn::Mask<hn::ScalableTag<std::int32_t>> less(F32 value, F32 limit) {
    return hn::RebindMask(kI32, value < limit);
  }

  template <int kPairs, std::size_t kCount, typename Take>
  static HWY_INLINE void ask_narrow(const Decision& decision,
                                    const std::array<Windows, kCount>& windows, Take take) {
    const U16 weight = hn::Set(kU16, decision.weight);
    const F32 threshold = hn::Set(kF32, decision.threshold);
    const auto& corners = decision.corners;
    HWY_UNROLL(4)
    for (std::size_t vector = 0; vector < kCount; ++vector) {
      const auto& [origin, normalisers] = windows[vector];
      U16 weighted = entry(origin, corners[4]) - entry(origin, corners[5]);
      for (int corner = 6; corner < 4 + 2 * kPairs; corner += 2) {
        weighted = weighted + entry(origin, corners[corner]) - entry(origin, corners[corner + 1]);
      }
      const I32 values = hn::BitCast(kI32, entry(origin, corners[0]) - entry(origin, corners[1]) +
                                               entry(origin, corners[2]) -
                                               entry(origin, corners[3]) + weight * weighted);
      const F32 even = hn::ConvertTo(kF32, hn::ShiftLeft<16>(values));
      const F32 odd = hn::ConvertTo(kF32, hn::And(values, hn::Set(kI32, -(1 << 16))));
      take(vector, Answers{less(even * normalisers.even, threshold),
                           less(odd * normalisers.odd, threshold)});
    }
  }

  /// The reference's own steps, in floats.
  HWY_INLINE Answers ask_wide(const Decision& decision, const Windows& windows) const {
    const Node& node = nodes_[decision.node];
    Wide<F32> value{hn::Zero(kF32), hn::Zero(kF32)};
    for (int index = 0; index < node.feature.rect_count; ++index) {
      const FeatureRect& rect = node.feature.rects[index];
      const Wide<I32> sum =
          wide_sum<kUnit>(cascade_.layout, windows.origin, rect, node.feature.tilted);
      value.even += hn::Set(kF32, rect.weight) * hn::ConvertTo(kF32, sum.even);
      value.odd += hn::Set(kF32, rect.weight) * hn::ConvertTo(kF32, sum.odd);
    }
    const F32 widening = hn::Set(kF32, kWidening);
    const F32 threshold = hn::Set(kF32, node.threshold);
    const Answers left{less(value.even * (windows.normalisers.even * widening), threshold),
                       less(value.odd * (windows.normalisers.odd * widening), threshold)};
    return decision.asks_right ? Answers{hn::Not(left.even), hn::Not(left.odd)} : left;
  }

  const Node* nodes_;
  const VectorCascade& cascade_;
};

}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
