#include <cmath>
#include <future>
#include <random>

#include "daemon/video/picture.h"
#include "tests/gpu/on_gpu.h"
#include "tests/support/cascades.h"
#include "tests/support/files.h"
#include "tests/support/images.h"

namespace facetrackd {
namespace {

using Model = std::shared_ptr<const Cascade>;

GreyImage photo(Size size) {
  return test::tiled(read_picture(test::sample("basketball1.png")).view(), size);
}

class DetectorComparison : public test::OnGpu {
 protected:
  /// Checks the default kernels, and the table-driven ones with a pyramid split into many passes,
  /// small groups and copied frames. Returns the number of boxes.
  std::size_t expect_equal(const Model& model, const std::vector<GreyImage>& images,
                           const ScanSettings& settings) {
    if (!plain_) {
      plain_ = open(
          {.specialise = false, .pass_bytes = 50'000, .most_group_size = 16, .maps_frames = false});
    }
    const auto truth = reference->make_detector(model, settings);
    const auto compiled =
        always_compiles || !is_emulated() ? device->make_detector(model, settings) : nullptr;
    const auto by_table = plain_->make_detector(model, settings);
    std::size_t boxes = 0;
    for (const GreyImage& image : images) {
      SCOPED_TRACE(testing::Message() << image.size() << ", factor " << settings.scale_factor);
      const std::vector<Detection> expected = truth->detect(HostFrame(image));
      EXPECT_EQ(by_table->detect(*plain_->copy_frame(image.view())), expected);
      if (compiled) {
        EXPECT_EQ(compiled->detect(*device->copy_frame(image.view())), expected);
      }
      boxes += expected.size();
    }
    return boxes;
  }

  /// PoCL takes seconds for each model, so there only the tests that set this compile theirs.
  bool always_compiles = false;

 private:
  std::unique_ptr<Backend> plain_;
};

using GpuDetector = test::OnEach<DetectorComparison>;
FACETRACKD_ON_EACH_GPU(GpuDetector);

class GpuStockModel : public DetectorComparison,
                      public testing::WithParamInterface<std::tuple<std::string, std::string>> {
 protected:
  std::string kind() const override { return std::get<0>(GetParam()); }
  static std::string name() { return std::get<1>(GetParam()); }
};

TEST_P(GpuStockModel, EqualsTheReference) {
  const std::vector images{read_picture(test::sample("messi5.jpg")),
                           read_picture(test::sample("basketball1.png"))};
  const Model model = test::stock_cascade(name());
  EXPECT_GT(expect_equal(model, images, {.min_neighbors = 0}), 0U);
  expect_equal(model, images, {1.25, 2, 30, 200});
}

TEST_P(GpuStockModel, EqualsTheReferenceWhenCutDown) {
  EXPECT_GT(expect_equal(test::cascade_from(test::cut_down_xml(name(), 4)),
                         {photo({401, 277}), test::blobs({130, 290}, 1)}, {1.2, 0}),
            0U);
}

INSTANTIATE_TEST_SUITE_P(On, GpuStockModel,
                         testing::Combine(test::gpu_kinds(),
                                          testing::ValuesIn(test::stock_model_names())),
                         [](const auto& both) {
                           return std::get<0>(both.param) + "_" + std::get<1>(both.param);
                         });

TEST_P(GpuDetector, GeneratedStagesEqualTheReference) {
  always_compiles = true;
  for (const char* name : {"frontalface_alt2", "lbp_frontalface"}) {
    EXPECT_GT(expect_equal(test::stock_cascade(name), {read_picture(test::sample("messi5.jpg"))},
                           {1.1, 0}),
              0U);
  }
}

TEST_P(GpuDetector, EqualsTheReferenceForTheShippedIlbpModel) {
  always_compiles = true;
  EXPECT_GT(
      expect_equal(test::shipped_ilbp(), {read_picture(test::sample("messi5.jpg"))}, {1.1, 0}), 3U);
}

TEST_P(GpuDetector, EqualsTheReferenceForUnusualIlbpModels) {
  const std::vector images{test::blobs({600, 270}, 1), test::noise({67, 300}, 2, 254, 255),
                           test::chessboard({90, 90}, {4, 4}), test::noise({13, 13}, 3),
                           GreyImage({40, 40})};
  for (const Size window : {Size{3, 3}, Size{13, 40}, Size{31, 12}, Size{256, 256}}) {
    EXPECT_GT(expect_equal(test::random_ilbp(window, 16, 4, 3, window.width), images, {1.45, 0}),
              0U)
        << window;
  }
}

TEST_P(GpuDetector, LosesNoIlbpHitOnLargePictures) {
  std::vector images{photo({1920, 1080}), photo({16384, 60}), photo({60, 16384})};
  if (!is_emulated()) {
    images.push_back(photo({7680, 4320}));
  }
  EXPECT_GT(expect_equal(test::random_ilbp({24, 24}, 3, 12, 1, 1), images, {1.5, 0}), 100'000U);
}

TEST_P(GpuDetector, ScansTheReferencesGridAtEverySize) {
  std::vector<GreyImage> images{GreyImage({1, 1}), GreyImage({20, 14}), GreyImage({21, 15})};
  std::mt19937 random(std::mt19937::default_seed);
  while (images.size() < 100) {
    images.emplace_back(
        Size{static_cast<int>(1 + random() % 300), static_cast<int>(1 + random() % 200)});
  }
  EXPECT_GT(
      expect_equal(test::cascade_from(test::accept_everything_xml({20, 14})), images, {1.3, 0}),
      100'000U);
}

TEST_P(GpuDetector, LosesNoneOfAMillionHits) {
  EXPECT_GT(expect_equal(test::cascade_from(test::accept_everything_xml({24, 24})),
                         {GreyImage({1920, 1080})}, {1.3, 0}),
            1'000'000U);
}

TEST_P(GpuDetector, EqualsTheReferenceOnLargePictures) {
  if (is_emulated()) {
    GTEST_SKIP() << "this would take minutes without a GPU";
  }
  const Model model = test::stock_cascade("frontalface_default");
  EXPECT_GT(expect_equal(model, {photo({1920, 1080}), photo({16384, 140}), photo({140, 16384})},
                         {1.1, 0}),
            0U);
  EXPECT_GT(expect_equal(model, {photo({7680, 4320})}, {1.1, 0}), 1000U);
}

TEST_P(GpuDetector, CarriesSkipsAlongTheLongestRows) {
  EXPECT_GT(expect_equal(test::cascade_from(test::cut_down_xml("frontalface_default", 2)),
                         {photo({16384, 40})}, {1.5, 0, 0, 0, 2}),
            0U);
}

TEST_P(GpuDetector, EqualsTheReferenceForUnusualModels) {
  for (const FeatureKind kind : {FeatureKind::kHaar, FeatureKind::kLbp}) {
    for (const Size window : {Size{6, 40}, Size{31, 9}, Size{90, 70}, Size{256, 256}}) {
      const Model model = test::cascade_from(test::random_cascade_xml(kind, window, 4, 7));
      EXPECT_GT(expect_equal(model, {test::blobs({330, 300}, 1)}, {1.2, 0}), 0U) << window;
    }
  }
}

TEST_P(GpuDetector, RejectsTheSameFlatWindows) {
  EXPECT_GT(expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, 1, 0)),
                         {test::noise({400, 400}, 1, 100, 134)}, {2, 0}),
            10'000U);
}

TEST_P(GpuDetector, RejectsTheSameFlatWindowsAtALowerContrast) {
  const std::size_t hits = expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, 1, 0)),
                                        {test::noise({400, 400}, 1, 10, 16)}, {2, 0, 0, 12, 2});
  EXPECT_GT(hits, 10'000U);
  EXPECT_LT(hits, 30'000U);
}

TEST_P(GpuDetector, AStagesThresholdIsExactToTheLastBit) {
  const float limit = 0.75F - 1e-5F;
  const auto hits = [&](float leaf) {
    return expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, leaf, 0.75)),
                        {test::noise({12, 12}, 1)}, {2, 0});
  };
  EXPECT_EQ(hits(limit), 1U);
  EXPECT_EQ(hits(std::nextafter(limit, 0.0F)), 0U);
}

TEST_P(GpuDetector, PinningAPictureChangesNothing) {
  const GreyImage image = photo({1001, 700});
  const auto detector = device->make_detector(test::stock_cascade("frontalface_alt2"), {1.2, 0});
  const std::vector<Detection> expected = detector->detect(*device->copy_frame(image.view()));
  const std::shared_ptr<void> pin = device->pin(image);
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(detector->detect(*device->copy_frame(image.view())), expected);
}

TEST_P(GpuDetector, OverlappedFramesDoNotMix) {
  const Model model = test::stock_cascade("frontalface_alt2");
  const auto detector = device->make_detector(model, {1.2, 0});
  std::vector<std::future<void>> threads(12);
  int width = 200;
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&, image = photo({width += 37, 200})] {
      const auto expected = reference->make_detector(model, {1.2, 0})->detect(HostFrame(image));
      EXPECT_FALSE(expected.empty());
      for (int round = 0; round < 10; ++round) {
        EXPECT_EQ(detector->detect(*device->copy_frame(image.view())), expected);
      }
    });
  }
  for (std::future<void>& thread : threads) {
    thread.get();
  }
}

}  // namespace
}  // namespace facetrackd
