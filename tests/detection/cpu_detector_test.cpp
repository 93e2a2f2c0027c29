#include "detection/cpu/cpu_detector.h"

#include "detection/cpu/simd_targets.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <atomic>
#include <cmath>
#include <future>
#include <latch>
#include <random>
#include <stdexcept>

#include "daemon/video/picture.h"
#include "detection/reference_detector.h"
#include "tests/support/cascades.h"
#include "tests/support/files.h"
#include "tests/support/images.h"

namespace facetrackd {
namespace {

using Model = std::shared_ptr<const Cascade>;

GreyImage photo(Size size) {
  return test::tiled(read_picture(test::sample("basketball1.png")).view(), size);
}

/// Passes the windows whose normalised feature is `threshold` or more.
Model stump(Size window, const Feature& feature, float threshold) {
  return std::make_shared<const Cascade>(Cascade{
      .window_width = window.width,
      .window_height = window.height,
      .stages = {{.tree_count = 1}},
      .roots = {0},
      .nodes = {
          {.feature = feature, .threshold = threshold, .left{.value = -1}, .right{.value = 1}}}});
}

/// Checks every Highway target that this machine has, alone and with a team in turn. Returns the
/// number of boxes.
std::size_t expect_equal(const Model& model, const std::vector<GreyImage>& images,
                         const ScanSettings& settings) {
  const ReferenceDetector reference(model, settings);
  const std::array detectors{CpuDetector(model, settings, std::make_shared<WorkerTeam>(1)),
                             CpuDetector(model, settings, std::make_shared<WorkerTeam>(3))};
  std::size_t boxes = 0;
  std::size_t turn = 0;
  for (const GreyImage& image : images) {
    const HostFrame frame(image);
    const std::vector<Detection> expected = reference.detect(frame);
    // The library may know the last resort by another name than our files do.
    for (std::int64_t left = hwy::SupportedTargets() & (HWY_TARGETS | HWY_SCALAR); left != 0;
         left &= left - 1) {
      const std::int64_t target = left & -left;
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(detectors[turn++ % 2].detect(frame), expected)
          << hwy::TargetName(target) << ", " << image.size() << ", " << settings.scale_factor;
    }
    hwy::SetSupportedTargetsForTest(0);
    boxes += expected.size();
  }
  return boxes;
}

class CpuStockModel : public testing::TestWithParam<std::string> {};

TEST_P(CpuStockModel, EqualsTheReference) {
  expect_equal(test::stock_cascade(GetParam()), {read_picture(test::sample("messi5.jpg"))},
               {1.3, 0});
}

TEST_P(CpuStockModel, EqualsTheReferenceWhenCutDown) {
  EXPECT_GT(expect_equal(test::cascade_from(test::cut_down_xml(GetParam(), 4)),
                         {photo({601, 177}), test::blobs({90, 190}, 1)}, {1.45, 0}),
            0U);
}

INSTANTIATE_TEST_SUITE_P(Each, CpuStockModel, testing::ValuesIn(test::stock_model_names()),
                         [](const auto& model) { return model.param; });

TEST(CpuDetector, GroupsAndLimitsSizesLikeTheReference) {
  EXPECT_GT(expect_equal(test::stock_cascade("frontalface_alt2"), {photo({640, 480})},
                         {1.1, 3, 32, 200, 2.5}),
            0U);
}

TEST(CpuDetector, ScansTheReferencesGridAtEverySize) {
  std::vector<GreyImage> images{GreyImage({1, 1}), GreyImage({20, 14}), GreyImage({21, 15})};
  std::mt19937 random(std::mt19937::default_seed);
  while (images.size() < 60) {
    images.emplace_back(
        Size{static_cast<int>(1 + random() % 300), static_cast<int>(1 + random() % 200)});
  }
  EXPECT_GT(
      expect_equal(test::cascade_from(test::accept_everything_xml({20, 14})), images, {1.3, 0}),
      100'000U);
}

TEST(CpuDetector, EqualsTheReferenceOnTinyPictures) {
  std::vector<GreyImage> images;
  for (int width = 1; width < 70; ++width) {
    images.push_back(test::noise({width, 1 + width % 13}, width));
  }
  for (const FeatureKind kind : {FeatureKind::kHaar, FeatureKind::kLbp}) {
    // A Haar window of 3 has one pixel inside its border, and so is always flat.
    const int side = kind == FeatureKind::kHaar ? 4 : 3;
    const Model model = test::cascade_from(test::random_cascade_xml(kind, {side, side}, 2, 7));
    EXPECT_GT(expect_equal(model, images, {1.2, 0}), 0U);
  }
}

TEST(CpuDetector, LosesNoneOfAMillionHits) {
  EXPECT_GT(expect_equal(test::cascade_from(test::accept_everything_xml({24, 24})),
                         {GreyImage({1920, 1200})}, {2, 0}),
            1'000'000U);
}

TEST(CpuDetector, CarriesSkipsAlongTheLongestRowsAndScansTheLongestColumns) {
  const Model model = test::cascade_from(test::cut_down_xml("frontalface_default", 2));
  EXPECT_GT(expect_equal(model, {photo({16384, 60}), photo({40, 16384})}, {1.5, 0, 0, 0, 2}), 0U);
}

TEST(CpuDetector, EqualsTheReferenceForUnusualModels) {
  for (const FeatureKind kind : {FeatureKind::kHaar, FeatureKind::kLbp}) {
    for (const Size window : {Size{6, 40}, Size{31, 9}, Size{90, 70}, Size{256, 256}}) {
      const Model model = test::cascade_from(test::random_cascade_xml(kind, window, 4, 7));
      EXPECT_GT(expect_equal(model, {test::blobs({330, 300}, 1)}, {1.5, 0}), 0U) << window;
    }
  }
}

TEST(CpuDetector, FeaturesAtTheLimitOf16BitsDoNotWrap) {
  // Halves of 128 pixels just fit, and those of 129 do not.
  for (const Size half : {Size{8, 16}, Size{3, 43}, Size{16, 16}, Size{6, 43}}) {
    const Feature edge{
        {{{0, 0, 2 * half.width, half.height, -1}, {0, 0, half.width, half.height, 2}}}, 2};
    EXPECT_GT(expect_equal(stump({44, 44}, edge, 0.01F), {test::chessboard({200, 200}, {20, 50})},
                           {2, 0}),
              0U);
  }
}

TEST(CpuDetector, TheLargestWindowsSquaresDoNotWrap) {
  const Feature edge{{{{0, 0, 8, 8, -1}, {0, 0, 4, 8, 2}}}, 2};
  EXPECT_GT(
      expect_equal(stump({256, 256}, edge, 1e-4F), {test::noise({330, 300}, 1, 200, 255)}, {2, 0}),
      0U);
}

TEST(CpuDetector, RejectsTheSameFlatWindows) {
  EXPECT_GT(expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, 1, 0)),
                         {test::noise({400, 400}, 1, 100, 134), GreyImage({50, 50})}, {2, 0}),
            10'000U);
}

TEST(CpuDetector, RejectsTheSameFlatWindowsAtALowerContrast) {
  const std::size_t hits = expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, 1, 0)),
                                        {test::noise({400, 400}, 1, 10, 16)}, {2, 0, 0, 12, 2});
  EXPECT_GT(hits, 10'000U);
  EXPECT_LT(hits, 30'000U);
}

TEST(CpuDetector, AStagesThresholdIsExactToTheLastBit) {
  const float limit = 0.75F - 1e-5F;
  const auto hits = [&](float leaf) {
    // Cancelling leaves make the rounding far coarser than the last bit.
    Cascade cascade = *test::cascade_from(test::constant_haar_xml({12, 12}, leaf, 0.75));
    for (const float large : {1e4F, -1e4F}) {
      Node node = cascade.nodes[0];
      node.left.value = node.right.value = large;
      cascade.roots.push_back(static_cast<int>(cascade.nodes.size()));
      cascade.nodes.push_back(node);
      ++cascade.stages[0].tree_count;
    }
    // As a later stage, it judges a lone window in a patch.
    cascade.stages.push_back(cascade.stages[0]);
    const GreyImage image = test::noise({12, 12}, 1);
    const std::size_t early = expect_equal(std::make_shared<Cascade>(cascade), {image}, {2, 0});
    cascade.stages[0].threshold = 0;
    return early + expect_equal(std::make_shared<Cascade>(cascade), {image}, {2, 0});
  };
  EXPECT_EQ(hits(limit), 2U);
  EXPECT_EQ(hits(std::nextafter(limit, 0.0F)), 0U);
}

TEST(CpuDetector, EqualsTheReferenceForTheShippedIlbpModel) {
  EXPECT_GT(
      expect_equal(test::shipped_ilbp(), {read_picture(test::sample("messi5.jpg"))}, {1.1, 0}), 3U);
}

TEST(CpuDetector, EqualsTheReferenceForUnusualIlbpModels) {
  const std::vector images{test::blobs({600, 270}, 1), test::noise({67, 300}, 2, 254, 255),
                           test::chessboard({90, 90}, {4, 4}), test::noise({13, 13}, 3),
                           GreyImage({40, 40})};
  for (const Size window : {Size{3, 3}, Size{13, 40}, Size{31, 12}, Size{256, 256}}) {
    EXPECT_GT(expect_equal(test::random_ilbp(window, 16, 4, 3, window.width), images, {1.45, 0}),
              0U)
        << window;
  }
}

TEST(CpuDetector, IlbpTotalsPast16BitsDoNotWrap) {
  Cascade cascade = *test::random_ilbp({12, 12}, 2, 3, 128, 1);
  for (Lookup& lookup : cascade.lookups) {
    std::ranges::transform(lookup.weights, lookup.weights.begin(),
                           [](int weight) { return weight < 0 ? 126 : 127; });
  }
  cascade.stages[2].threshold = 384 * 126.5F;
  const std::size_t hits =
      expect_equal(std::make_shared<Cascade>(cascade), {test::noise({150, 30}, 1)}, {2, 0, 0, 12});
  EXPECT_GT(hits, 100U);
  EXPECT_LT(hits, 600U);
}

TEST(CpuDetector, OverlappedFramesDoNotMix) {
  const Model model = test::stock_cascade("frontalface_alt2");
  const CpuDetector detector(model, {1.2, 0}, std::make_shared<WorkerTeam>(4));
  std::vector<std::future<void>> threads(6);
  int width = 200;
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&, frame = HostFrame(photo({width += 37, 200}))] {
      const auto expected = ReferenceDetector(model, {1.2, 0}).detect(frame);
      EXPECT_FALSE(expected.empty());
      for (int round = 0; round < 10; ++round) {
        EXPECT_EQ(detector.detect(frame), expected);
      }
    });
  }
  for (std::future<void>& thread : threads) {
    thread.get();
  }
}

TEST(WorkerTeam, ATeamOfOneUsesOnlyTheCallersThread) {
  const std::thread::id caller = std::this_thread::get_id();
  std::size_t next = 0;
  WorkerTeam(1).for_each(100, [&](std::size_t index) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(index, next++);
  });
  EXPECT_EQ(next, 100U);
}

TEST(WorkerTeam, OneJobReachesEveryMember) {
  WorkerTeam team(5);
  for (const int count : {5, 3, 5}) {
    std::latch all_started(count);
    team.for_each(count, [&](std::size_t /*index*/) { all_started.arrive_and_wait(); });
  }
}

TEST(WorkerTeam, PassesAnExceptionOnAndKeepsWorking) {
  WorkerTeam team(3);
  EXPECT_THROW(team.for_each(50, [](std::size_t /*index*/) { throw std::runtime_error("no"); }),
               std::runtime_error);
  std::atomic<std::size_t> total = 0;
  team.for_each(1000, [&](std::size_t index) { total += index; });
  EXPECT_EQ(total, 499'500U);
}

}  // namespace
}  // namespace facetrackd
