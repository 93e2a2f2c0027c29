#include "tracking/matching/look_arithmetic.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <random>

#include "tracking/matching/appearance.h"

namespace facetrackd::matching {
namespace {

/// Half of the cells are as large as they can be.
template <typename Look>
Look random_look(std::mt19937& random, int scale) {
  Look look;
  std::uniform_int_distribution<int> any(-256 * scale, 256 * scale);
  std::ranges::generate(look, [&] { return std::clamp(any(random), -128 * scale, 127 * scale); });
  return look;
}

void expect_plain_sums(const Appearance& one, const Appearance& other) {
  const LookSums sums = sum_looks(one, other);
  EXPECT_EQ(sums.cost, cost_between(one, other));
  EXPECT_EQ(sums.strengths, strength_of(one) + strength_of(other));
}

void expect_plain_moves(const FineLook& from, const FineLook& to, const Appearance& seen,
                        std::int16_t fraction) {
  FineLook expected_blend;
  Appearance expected_mix;
  for (std::size_t cell = 0; cell < from.size(); ++cell) {
    expected_blend[cell] = moved_towards(from[cell], seen[cell] * (1 << kFineLookBits), fraction);
    expected_mix[cell] = rounded_cell(moved_towards(from[cell], to[cell], fraction));
  }
  FineLook blended = from;
  blend_look(blended, seen, fraction);
  EXPECT_EQ(blended, expected_blend) << fraction;
  Appearance mixed;
  mix_looks(from, to, fraction, mixed);
  EXPECT_EQ(mixed, expected_mix) << fraction;
}

TEST(LookArithmetic, EqualsThePlainFormulasWithEveryInstructionSet) {
  std::mt19937 random(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const std::int16_t fraction : {0, 1, 6553, 16384, 32767}) {
      const auto seen = random_look<Appearance>(random, 1);
      const auto from = random_look<FineLook>(random, 1 << kFineLookBits);
      expect_plain_sums(seen, random_look<Appearance>(random, 1));
      expect_plain_moves(from, random_look<FineLook>(random, 1 << kFineLookBits), seen, fraction);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(LookArithmetic, ShadingAloneIsComparedAsIfThereWereNoEdges) {
  std::mt19937 random(2);
  auto one = random_look<Appearance>(random, 1);
  auto other = random_look<Appearance>(random, 1);
  const double found = shading_unlikeness(std::span(one).first<kWindowCells>(),
                                          std::span(other).first<kWindowCells>());
  std::fill(one.begin() + kWindowCells, one.end(), 0);
  std::fill(other.begin() + kWindowCells, other.end(), 0);
  EXPECT_EQ(found, unlikeness(one, other));
}

}  // namespace
}  // namespace facetrackd::matching
