#include "detection/cascade/simd/cpu_detector.h"

#include "base/simd/targets.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <atomic>
#include <cmath>
#include <future>
#include <latch>
#include <stdexcept>

#include "daemon/video/photos/picture.h"
#include "detection/cascade/reference_detector.h"
#include "tests/support/cascades.h"
#include "tests/support/equality_cases.h"
#include "tests/support/files.h"
#include "tests/support/images.h"

namespace facetrackd {
namespace {

using test::Model;
using test::photo;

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

using CpuCase = testing::TestWithParam<test::EqualityCase>;

TEST_P(CpuCase, Holds) {
  GetParam().check(expect_equal);
}

INSTANTIATE_TEST_SUITE_P(Each, CpuCase, testing::ValuesIn(test::equality_cases()),
                         [](const auto& each) { return each.param.name; });

TEST(CpuDetector, GroupsAndLimitsSizesLikeTheReference) {
  EXPECT_GT(expect_equal(test::stock_cascade("frontalface_alt2"), {photo({640, 480})},
                         {1.1, 3, 32, 200, 2.5}),
            0U);
}

// Up to eight decisions are judged by a table of their answers, and more by their total.
TEST(CpuDetector, ShortLbpStagesWithTreesEqualTheReference) {
  int tables_with_chains = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Model model =
        test::cascade_from(test::random_cascade_xml(FeatureKind::kLbp, {12, 9}, 2, seed));
    const cpu::VectorCascade vectors(*model, {});
    const cpu::VectorStage& first = vectors.stages[0];
    if (first.passing_answers && first.decision_count > model->stages[0].tree_count) {
      ++tables_with_chains;
    }
    expect_equal(model, {test::noise({150, 40}, seed)}, {1.5, 0});
  }
  EXPECT_GT(tables_with_chains, 0);
}

TEST(CpuDetector, AShortLbpStagesThresholdIsExactToTheLastBit) {
  const auto hits = [](float leaf) {
    Cascade cascade = *test::cascade_from(test::accept_everything_xml({12, 12}));
    const Node model_node = cascade.nodes[0];
    cascade.nodes.clear();
    // Cancelling leaves make the rounding far coarser than the last bit.
    for (const float value : {1e4F, -1e4F, leaf}) {
      Node& node = cascade.nodes.emplace_back(model_node);
      node.left.value = node.right.value = value;
    }
    cascade.roots = {0, 1, 2};
    cascade.stages = {{.tree_count = 3, .threshold = 0.75F}};
    return expect_equal(std::make_shared<Cascade>(cascade), {test::noise({12, 12}, 1)}, {2, 0});
  };
  EXPECT_EQ(hits(0.75F), 1U);
  EXPECT_EQ(hits(std::nextafter(0.75F, 0.0F)), 0U);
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
