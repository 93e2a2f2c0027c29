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

class CudaDetector : public test::OnGpu {
 protected:
  /// Checks the compiled kernels, the table-driven ones, and a pyramid split into many passes.
  /// Returns the number of boxes.
  std::size_t expect_equal(const Model& model, const std::vector<GreyImage>& images,
                           const ScanSettings& settings) {
    if (!plain_) {
      plain_ = make_cuda_backend({.specialise = false, .pass_bytes = 50'000});
    }
    const auto truth = reference->make_detector(model, settings);
    const auto compiled = cuda->make_detector(model, settings);
    const auto by_table = plain_->make_detector(model, settings);
    std::size_t boxes = 0;
    for (const GreyImage& image : images) {
      SCOPED_TRACE(testing::Message() << image.size() << ", factor " << settings.scale_factor);
      const std::vector<Detection> expected = truth->detect(HostFrame(image));
      EXPECT_EQ(compiled->detect(*cuda->copy_frame(image.view())), expected);
      EXPECT_EQ(by_table->detect(*plain_->copy_frame(image.view())), expected);
      boxes += expected.size();
    }
    return boxes;
  }

 private:
  std::unique_ptr<Backend> plain_;
};

class CudaStockModel : public CudaDetector, public testing::WithParamInterface<std::string> {};

TEST_P(CudaStockModel, EqualsTheReference) {
  const std::vector images{read_picture(test::sample("messi5.jpg")),
                           read_picture(test::sample("basketball1.png"))};
  const Model model = test::stock_cascade(GetParam());
  EXPECT_GT(expect_equal(model, images, {.min_neighbors = 0}), 0U);
  expect_equal(model, images, {1.25, 2, 30, 200});
}

TEST_P(CudaStockModel, EqualsTheReferenceWhenCutDown) {
  EXPECT_GT(expect_equal(test::cascade_from(test::cut_down_xml(GetParam(), 4)),
                         {photo({401, 277}), test::blobs({130, 290}, 1)}, {1.2, 0}),
            0U);
}

INSTANTIATE_TEST_SUITE_P(Each, CudaStockModel, testing::ValuesIn(test::stock_model_names()),
                         [](const auto& model) { return model.param; });

TEST_F(CudaDetector, ScansTheReferencesGridAtEverySize) {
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

TEST_F(CudaDetector, LosesNoneOfAMillionHits) {
  EXPECT_GT(expect_equal(test::cascade_from(test::accept_everything_xml({24, 24})),
                         {GreyImage({1920, 1080})}, {1.3, 0}),
            1'000'000U);
}

TEST_F(CudaDetector, EqualsTheReferenceOnLargePictures) {
  const Model model = test::stock_cascade("frontalface_default");
  EXPECT_GT(expect_equal(model, {photo({1920, 1080}), photo({16384, 140}), photo({140, 16384})},
                         {1.1, 0}),
            0U);
  EXPECT_GT(expect_equal(model, {photo({7680, 4320})}, {1.1, 0}), 1000U);
}

TEST_F(CudaDetector, EqualsTheReferenceForUnusualModels) {
  for (const FeatureKind kind : {FeatureKind::kHaar, FeatureKind::kLbp}) {
    for (const Size window : {Size{6, 40}, Size{31, 9}, Size{90, 70}, Size{256, 256}}) {
      const Model model = test::cascade_from(test::random_cascade_xml(kind, window, 4, 7));
      EXPECT_GT(expect_equal(model, {test::blobs({330, 300}, 1)}, {1.2, 0}), 0U) << window;
    }
  }
}

TEST_F(CudaDetector, RejectsTheSameFlatWindows) {
  EXPECT_GT(expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, 1, 0)),
                         {test::noise({400, 400}, 1, 100, 134)}, {2, 0}),
            10'000U);
}

TEST_F(CudaDetector, RejectsTheSameFlatWindowsAtALowerContrast) {
  const std::size_t hits = expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, 1, 0)),
                                        {test::noise({400, 400}, 1, 10, 16)}, {2, 0, 0, 12, 2});
  EXPECT_GT(hits, 10'000U);
  EXPECT_LT(hits, 30'000U);
}

TEST_F(CudaDetector, AStagesThresholdIsExactToTheLastBit) {
  const float limit = 0.75F - 1e-5F;
  const auto hits = [&](float leaf) {
    return expect_equal(test::cascade_from(test::constant_haar_xml({12, 12}, leaf, 0.75)),
                        {test::noise({12, 12}, 1)}, {2, 0});
  };
  EXPECT_EQ(hits(limit), 1U);
  EXPECT_EQ(hits(std::nextafter(limit, 0.0F)), 0U);
}

TEST_F(CudaDetector, PinningAPictureChangesNothing) {
  const GreyImage image = photo({1001, 700});
  const auto detector = cuda->make_detector(test::stock_cascade("frontalface_alt2"), {1.2, 0});
  const std::vector<Detection> expected = detector->detect(*cuda->copy_frame(image.view()));
  const std::shared_ptr<void> pin = cuda->pin(image);
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(detector->detect(*cuda->copy_frame(image.view())), expected);
}

TEST_F(CudaDetector, OverlappedFramesDoNotMix) {
  const Model model = test::stock_cascade("frontalface_alt2");
  const auto detector = cuda->make_detector(model, {1.2, 0});
  std::vector<std::future<void>> threads(12);
  int width = 200;
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&, image = photo({width += 37, 200})] {
      const auto expected = reference->make_detector(model, {1.2, 0})->detect(HostFrame(image));
      EXPECT_FALSE(expected.empty());
      for (int round = 0; round < 10; ++round) {
        EXPECT_EQ(detector->detect(*cuda->copy_frame(image.view())), expected);
      }
    });
  }
  for (std::future<void>& thread : threads) {
    thread.get();
  }
}

}  // namespace
}  // namespace facetrackd
