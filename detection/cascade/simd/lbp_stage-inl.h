// Compiled once for each Highway target, which is what this guard allows.
#if defined(FACETRACKD_CPU_LBP_STAGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FACETRACKD_CPU_LBP_STAGE_INL_H
#undef FACETRACKD_CPU_LBP_STAGE_INL_H
#else
#define FACETRACKD_CPU_LBP_STAGE_INL_H
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "detection/cascade/simd/stage-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {

/// The most vectors in a batch. The entries that they read stay in the L1 cache.
inline constexpr std::size_t kLbpBatch = 32;

/// Runs the stages of an LBP cascade on batches of vectors of windows. An offset counts `kUnit`
/// entries. Each decision goes through the whole batch, in loops that fit the registers.
template <int kUnit>
class LbpRunner {
 public:
  /// Each vector's first entry.
  using Origins = std::span<const std::uint16_t* const>;

  LbpRunner(const Cascade& source, const VectorCascade& cascade)
      : nodes_(source.nodes.data()), cascade_(cascade) {}

  /// The verdicts are in the order of `origins`, and last until the next call.
  HWY_INLINE const std::array<Verdict, kLbpBatch>& run(int stage_index, Origins origins) {
    const VectorStage& stage = cascade_.stages[stage_index];
    if (stage.passing_answers) {
      judge_by_answers(stage, *stage.passing_answers, origins);
    } else {
      judge_by_totals(stage, origins);
    }
    return verdicts_;
  }

 private:
  using U8 = hn::Vec<hn::ScalableTag<std::uint8_t>>;

  /// The cells around the centre, which is cell 4, from the code's lowest bit to its highest.
  static constexpr std::array kAround{3, 6, 7, 8, 5, 2, 1, 0};

  static constexpr std::uint64_t kBitsOfAByte = 0x8040201008040201;

  /// An average moves the bits down and sets the highest, in one step.
  static HWY_INLINE U8 with_next_bit(U8 bits, hn::Mask<hn::ScalableTag<std::int16_t>> next) {
    return hn::AverageRound(bits, hn::BitCast(kU8, hn::VecFromMask(kI16, next)));
  }

  /// All ones in the bytes that are in the set.
  static HWY_INLINE U8 look_up(const ByteSet& set, U8 bytes) {
    const hn::ScalableTag<std::int8_t> tag;
    const auto place = hn::BitCast(
        tag, hn::And(hn::ShiftRight<3>(hn::BitCast(kU16, bytes)), hn::Set(kU16, 0x0F0F)));
    const auto eight_bits = hn::IfNegativeThenElse(
        hn::BitCast(tag, bytes), hn::TableLookupBytes(hn::LoadDup128(kU32, set.data() + 4), place),
        hn::TableLookupBytes(hn::LoadDup128(kU32, set.data()), place));
    const U8 bit = hn::TableLookupBytes(hn::Set(hn::ScalableTag<std::uint64_t>(), kBitsOfAByte),
                                        hn::And(bytes, hn::Set(kU8, 7)));
    return hn::VecFromMask(kU8, hn::TestBit(hn::BitCast(kU8, eight_bits), bit));
  }

  static std::size_t pairs_in(Origins origins) { return (origins.size() + 1) / 2; }

  HWY_INLINE void judge_by_answers(const VectorStage& stage, const ByteSet& passing,
                                   Origins origins) {
    for (std::size_t pair = 0; pair < pairs_in(origins); ++pair) {
      answers_[pair] = hn::Zero(kU8);
    }
    ask_all(stage, origins, [&](std::size_t pair, U8 yes, std::int32_t /*gain*/) HWY_ATTR {
      answers_[pair] = hn::AverageRound(answers_[pair], yes);
    });
    for (std::size_t pair = 0; pair < pairs_in(origins); ++pair) {
      const I16 passed = hn::BitCast(kI16, look_up(passing, answers_[pair]));
      verdicts_[2 * pair] = {bits_of(kI16, hn::ShiftLeft<8>(passed) < hn::Zero(kI16))};
      verdicts_[2 * pair + 1] = {bits_of(kI16, passed < hn::Zero(kI16))};
    }
  }

  HWY_INLINE void judge_by_totals(const VectorStage& stage, Origins origins) {
    for (std::size_t vector = 0; vector < 2 * pairs_in(origins); ++vector) {
      totals_[vector] = {hn::Set(kI32, stage.base), hn::Set(kI32, stage.base)};
    }
    ask_all(stage, origins, [&](std::size_t pair, U8 yes, std::int32_t gain) HWY_ATTR {
      const auto gain_by_top_byte = [&](I32 bytes) HWY_ATTR {
        return hn::And(hn::Set(kI32, gain), hn::BroadcastSignBit(bytes));
      };
      const I32 bytes = hn::BitCast(kI32, yes);
      totals_[2 * pair].even += gain_by_top_byte(hn::ShiftLeft<24>(bytes));
      totals_[2 * pair + 1].even += gain_by_top_byte(hn::ShiftLeft<16>(bytes));
      totals_[2 * pair].odd += gain_by_top_byte(hn::ShiftLeft<8>(bytes));
      totals_[2 * pair + 1].odd += gain_by_top_byte(bytes);
    });
    for (std::size_t vector = 0; vector < origins.size(); ++vector) {
      verdicts_[vector] = verdict_on(stage, totals_[vector]);
    }
  }

  /// `take` gets each decision's answers for each pair of vectors. The first of the two has the
  /// lanes' low bytes.
  template <typename Take>
  HWY_INLINE void ask_all(const VectorStage& stage, Origins origins, Take take) {
    const U8 low_bytes = hn::BitCast(kU8, hn::Set(kU16, 0xFF));
    bool starts_chain = true;
    for (const Decision& decision :
         std::span(cascade_.decisions).subspan(stage.first_decision, stage.decision_count)) {
      if (decision.form == Form::kLbp) {
        compare_narrow_cells(decision, origins);
      } else {
        compare_wide_cells(decision, origins);
      }
      const ByteSet& left_codes = nodes_[decision.node].left_codes;
      const U8 flip = hn::Set(kU8, decision.asks_right ? 0xFF : 0);
      for (std::size_t pair = 0; pair < pairs_in(origins); ++pair) {
        const U8 codes =
            hn::Not(hn::IfVecThenElse(low_bytes, darker_[2 * pair], darker_[2 * pair + 1]));
        const U8 yes = hn::Xor(look_up(left_codes, codes), flip);
        so_far_[pair] = starts_chain ? yes : hn::And(yes, so_far_[pair]);
        take(pair, so_far_[pair], decision.gain);
      }
      starts_chain = decision.ends_chain;
    }
  }

  HWY_INLINE void compare_narrow_cells(const Decision& decision, Origins origins) {
    std::array<std::ptrdiff_t, 8> offsets{};
    for (std::size_t index = 0; index < offsets.size(); ++index) {
      offsets[index] = std::ptrdiff_t{decision.corners[index]} * kUnit;
    }
    for (std::size_t vector = 0; vector < origins.size(); ++vector) {
      std::array<I16, 9> cells{};
      std::array<U16, 3> above{};
      HWY_UNROLL(4)
      for (int line = 0; line < 4; ++line) {
        const std::uint16_t* const row = origins[vector] + offsets[4 + line];
        HWY_UNROLL(3)
        for (int column = 0; column < 3; ++column) {
          U16 span =
              hn::LoadU(kU16, row + offsets[column + 1]) - hn::LoadU(kU16, row + offsets[column]);
          if (line % 2 == 1) {
            span =
                hn::Xor(span, hn::Set(kU16, 1 << 15));  // so that cells compare as signed numbers
          }
          if (line > 0) {
            cells[3 * (line - 1) + column] = hn::BitCast(kI16, span - above[column]);
          }
          above[column] = span;
        }
      }
      U8 darker = hn::Zero(kU8);
      HWY_UNROLL(8)
      for (const int cell : kAround) {
        darker = with_next_bit(darker, cells[4] > cells[cell]);
      }
      darker_[vector] = darker;
    }
  }

  HWY_NOINLINE void compare_wide_cells(const Decision& decision, Origins origins) {
    const FeatureRect& first = nodes_[decision.node].feature.rects[0];
    for (std::size_t vector = 0; vector < origins.size(); ++vector) {
      const auto cell_sum = [&](int cell) HWY_ATTR {
        return wide_sum<kUnit>(cascade_.layout, origins[vector],
                               {first.x + cell % 3 * first.width, first.y + cell / 3 * first.height,
                                first.width, first.height},
                               false);
      };
      const Wide<I32> centre = cell_sum(4);
      U8 darker = hn::Zero(kU8);
      for (const int cell : kAround) {
        darker = with_next_bit(darker, narrow_greater(centre, cell_sum(cell)));
      }
      darker_[vector] = darker;
    }
  }

  const Node* nodes_;
  const VectorCascade& cascade_;
  /// The cells that are darker than the centre, which is the code's complement, in both of a lane's
  /// bytes.
  std::array<U8, kLbpBatch> darker_{};
  std::array<U8, kLbpBatch / 2> so_far_{};  ///< whether all of the chain's answers were yes
  std::array<U8, kLbpBatch / 2> answers_{};
  std::array<Wide<I32>, kLbpBatch> totals_{};
  std::array<Verdict, kLbpBatch> verdicts_{};
};

}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
