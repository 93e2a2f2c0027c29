#include "detection/cascade/simd/vector_cascade.h"

#include <algorithm>
#include <span>

#include "detection/cascade/stage_rounding.h"

namespace facetrackd::cpu {
namespace {

using Chain = std::vector<Decision>;

/// Turns trees into chains.
class ChainWriter {
 public:
  ChainWriter(const Cascade& cascade, const TableLayout& layout, const StageRounding& rounding)
      : cascade_(cascade), layout_(layout), rounding_(rounding) {}

  /// Adds the chains of the subtree that `path` leads to. Returns the leaf that it gives when every
  /// answer is no, which the gains are counted from.
  std::int32_t add(const Branch& branch, Chain path = {}) {
    if (branch.is_leaf()) {
      return rounded(branch);
    }
    const Node& node = cascade_.nodes[branch.node];
    const bool asks_right = asks_right_at(node);
    const Branch& yes = asks_right ? node.right : node.left;
    const Branch& no = asks_right ? node.left : node.right;
    if (!no.is_leaf()) {
      // The other fork gets a chain of its own, which asks its way there again for no gain.
      Chain fork = path;
      fork.push_back(make_decision(cascade_, branch.node, !asks_right, layout_));
      for (Decision& decision : fork) {
        decision.gain = 0;
      }
      add(no, std::move(fork));
    }
    path.push_back(make_decision(cascade_, branch.node, asks_right, layout_));
    path.back().gain = leaf_of_noes(yes) - leaf_of_noes(no);
    if (yes.is_leaf()) {
      path.back().ends_chain = true;
      chains_.push_back(std::move(path));
    } else {
      add(yes, std::move(path));
    }
    return leaf_of_noes(no);
  }

  /// Chains of the same forms come together, which the branch predictor likes.
  void append_to(std::vector<Decision>& decisions) {
    std::ranges::stable_sort(chains_, [](const Chain& a, const Chain& b) {
      return std::ranges::lexicographical_compare(a, b, {}, &Decision::form, &Decision::form);
    });
    for (const Chain& chain : chains_) {
      decisions.insert(decisions.end(), chain.begin(), chain.end());
    }
  }

 private:
  static bool asks_right_at(const Node& node) {
    return node.left.is_leaf() && !node.right.is_leaf();
  }

  std::int32_t rounded(const Branch& leaf) const { return rounding_.rounded(leaf.value); }

  std::int32_t leaf_of_noes(Branch branch) const {
    while (!branch.is_leaf()) {
      const Node& node = cascade_.nodes[branch.node];
      branch = asks_right_at(node) ? node.left : node.right;
    }
    return rounded(branch);
  }

  const Cascade& cascade_;
  const TableLayout& layout_;
  StageRounding rounding_;
  std::vector<Chain> chains_;
};

/// None if there are too many decisions, or if some total is too near the threshold to tell.
std::optional<ByteSet> passing_answers(const VectorStage& stage,
                                       std::span<const Decision> decisions) {
  if (decisions.size() > 8) {
    return std::nullopt;
  }
  ByteSet passing{};
  for (unsigned answers = 0; answers < 1U << decisions.size(); ++answers) {
    // No chain can give some of these answers, whose totals may pass 32 bits.
    std::int64_t total = stage.base;
    for (std::size_t index = 0; index < decisions.size(); ++index) {
      total += (answers >> index & 1U) != 0 ? decisions[index].gain : 0;
    }
    if (total > stage.passes_above) {
      const unsigned byte = answers << (8 - decisions.size());
      passing[byte / 32] |= 1U << byte % 32;
    } else if (total >= stage.fails_below) {
      return std::nullopt;
    }
  }
  return passing;
}

}  // namespace

VectorCascade::VectorCascade(const Cascade& cascade, const TableLayout& table_layout)
    : layout(table_layout) {
  for (const Stage& stage : cascade.stages) {
    const auto roots = std::span(cascade.roots).subspan(stage.first_tree, stage.tree_count);
    const StageRounding rounding(cascade, stage);
    ChainWriter writer(cascade, layout, rounding);
    std::int32_t base = 0;
    for (const int root : roots) {
      base += writer.add({.node = root});
    }
    const int first = static_cast<int>(decisions.size());
    writer.append_to(decisions);
    stages.push_back({first, static_cast<int>(decisions.size()) - first, base, rounding.fails_below,
                      rounding.passes_above});
    if (cascade.kind == FeatureKind::kLbp) {
      stages.back().passing_answers =
          passing_answers(stages.back(), std::span(decisions).subspan(first));
    }
  }
}

}  // namespace facetrackd::cpu
