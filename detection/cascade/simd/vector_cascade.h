#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "detection/cascade/simd/table_layout.h"
#include "models/cascade/cascade.h"

namespace facetrackd::cpu {

/// The most pixels whose sum fits 16 bits.
inline constexpr int kNarrowPixels = 257;

/// How a decision is worked out. A narrow Haar feature fits 16 signed bits, and is two differences
/// of corners plus a weight times some more differences.
enum class Form : std::uint8_t {
  kOnePair,
  kTwoPairs,
  kFourPairs,
  kWideHaar,  ///< any feature, summed in narrow slices
  kLbp,
  kWideLbp,
};

/// One node, as a question. A chain of them adds each one's gain for as long as all answers are
/// yes, which needs no branch. A tree is one chain, or several if it forks.
struct Decision {
  std::array<int, 12> corners{};  ///< Haar: added and subtracted in turn. LBP: 4 columns, 4 rows.
  float threshold = 0;            ///< narrow Haar: yes if the normalised value is smaller
  std::int32_t gain = 0;
  int node = 0;  ///< index into Cascade::nodes
  std::int16_t weight = 0;
  Form form = Form::kWideHaar;
  bool asks_right : 1 = false;  ///< yes means that the node goes right
  bool ends_chain : 1 = false;
};

/// One bit for each value of a byte.
using ByteSet = std::array<std::uint32_t, 8>;

/// Leaves are rounded to integers, so that a stage's total comes out the same in any order.
struct VectorStage {
  int first_decision = 0;
  int decision_count = 0;
  std::int32_t base = 0;         ///< the total when every answer is no
  std::int32_t fails_below = 0;  ///< from here to `passes_above`, only the exact sum can tell
  std::int32_t passes_above = 0;

  /// An LBP stage of up to eight decisions needs no total. Its answers fill a byte from the top,
  /// with the last in the highest bit, and these bytes pass.
  std::optional<ByteSet> passing_answers;
};

/// A cascade, rewritten for vectors of windows whose tables lie in one layout.
struct VectorCascade {
  VectorCascade(const Cascade& cascade, const TableLayout& table_layout);

  TableLayout layout;
  std::vector<VectorStage> stages;
  std::vector<Decision> decisions;
};

/// Asks whether a node goes left, or right, in the cheapest form that is exact. It has no gain yet.
Decision make_decision(const Cascade& cascade, int node, bool asks_right,
                       const TableLayout& layout);

}  // namespace facetrackd::cpu
