#include <hwy/targets.h>

#include <cmath>

#include "tests/support/searches.h"
#include "tests/tracking/tracks/staging.h"
#include "tracking/matching/appearance.h"

namespace facetrackd::test {
namespace {

constexpr Box kFace{100, 80, 48, 48};

Match look(const GreyImage& picture, Search search) {
  const HostFrame frame(picture);
  search.frame = &frame;
  search.start = window_around(kFace, 1.4);
  return make_reference_backend()->make_matcher()->match({&search, 1}).front();
}

TEST(Matcher, FindsAMovedFaceToThePixel) {
  const Appearance target = look(draw_scene({320, 240}, {{1, kFace}}, 0), {}).appearance;
  for (const Box moved : {kFace, Box{131, 67, 48, 48}, Box{61, 119, 48, 48}}) {
    const Match match = look(draw_scene({320, 240}, {{1, moved}}, 1),
                             {.radius = kMaxSearchRadius, .target = &target});
    EXPECT_GT(overlap(face_in(match.window, 1.4), moved), 0.92) << moved;
    EXPECT_EQ(match.cost, cost_between(match.appearance, target));
  }
}

TEST(Matcher, FitRemovesSidelightThatOffKeeps) {
  const GreyImage even = draw_scene({320, 240}, {{1, kFace}}, 0);
  GreyImage sidelit = even;
  relight(sidelit.span(), [](int grey, int x, int) { return grey * std::exp((x - 160) / 40.0); });
  const auto change = [&](Illumination illumination) {
    return unlikeness(look(even, {.illumination = illumination}).appearance,
                      look(sidelit, {.illumination = illumination}).appearance);
  };
  EXPECT_LT(change(Illumination::kFit), 0.6 * change(Illumination::kOff));
}

TEST(Matcher, UnrelatedFacesAreUnlike) {
  for (const Features features : {Features::kEdges, Features::kGrey}) {
    const auto face = [&](unsigned seed, int frame) {
      return look(draw_scene({320, 240}, {{seed, {80, 60, 90, 90}}}, frame),
                  {.features = features, .illumination = Illumination::kOff})
          .appearance;
    };
    EXPECT_LT(unlikeness(face(1, 0), face(1, 1), features), 0.15);
    EXPECT_NEAR(unlikeness(face(1, 0), face(2, 1), features), 1, 0.15);
  }
}

TEST(CpuMatcher, EqualsTheReferenceWithEveryInstructionSet) {
  const auto cpu = make_cpu_backend(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(first_match_difference(*cpu, blobs({640, 480}, 1), 120), "");
    EXPECT_EQ(first_match_difference(*cpu, noise({333, 77}, 2), 40), "");
    EXPECT_EQ(first_match_difference(*cpu, blobs({1, 1}, 3), 10), "");
    EXPECT_EQ(first_match_difference(*cpu, blobs({2, 90}, 4), 10), "");
    EXPECT_EQ(first_match_difference(*cpu, noise({200, 200}, 1, 0, 2), 20), "");
    EXPECT_EQ(first_match_difference(*cpu, noise({201, 200}, 2, 254, 255), 20), "");
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(CpuMatcher, EqualsTheReferenceOnLargePictures) {
  EXPECT_EQ(first_match_difference(*make_cpu_backend(1), blobs({7680, 4320}, 1, 30), 40), "");
}

}  // namespace
}  // namespace facetrackd::test
