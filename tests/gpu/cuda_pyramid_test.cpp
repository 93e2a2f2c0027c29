#include "detection/integral.h"
#include "detection/resize.h"
#include "gpu/cuda/pyramid.h"
#include "gpu/tile_shape.h"
#include "tests/gpu/on_gpu.h"
#include "tests/support/cascades.h"
#include "tests/support/images.h"

namespace facetrackd {
namespace {

template <typename Pixel>
Image<Pixel> download(const Pixel* first, Size size, int pitch) {
  Image<Pixel> image(size);
  cuda::check(
      cudaMemcpy2D(image.span().pixels, size.width * sizeof(Pixel), first, pitch * sizeof(Pixel),
                   size.width * sizeof(Pixel), size.height, cudaMemcpyDeviceToHost),
      "downloading");
  return image;
}

class CudaPyramid : public test::OnGpu {
 protected:
  /// A window of one pixel makes levels down to 1x1.
  void expect_equal(const GreyImage& image, double factor, std::int64_t pass_entries = 1 << 26) {
    const std::vector<Level> plan = plan_scan(image.size(), {1, 1}, {factor});
    ASSERT_FALSE(plan.empty());
    const Cascade model{.window_width = 3, .window_height = 3};
    const gpu::PyramidLayout layout = gpu::lay_out_pyramid(
        image.size(), plan,
        {gpu::choose_tile_shape(model, 1, 1 << 16), gpu::choose_tile_shape(model, 2, 1 << 16)},
        pass_entries);
    const cuda::DeviceLayout on_device(layout);
    const std::shared_ptr<const Frame> frame = cuda->copy_frame(image.view());
    const cuda::Stream stream;
    cuda::Pyramid pyramid;
    for (const gpu::PyramidPass& pass : layout.passes) {
      const cuda::FlatTables tables =
          pyramid.build(cuda::luma_of(*frame), on_device, pass, {true, true}, stream);
      stream.wait();
      for (const gpu::PackedLevel& level :
           std::span(layout.levels).subspan(pass.levels.first, pass.levels.count)) {
        expect_level(resize(image.view(), plan[level.index].size), level, pyramid.pixels(), tables);
      }
    }
  }

 private:
  static void expect_level(const GreyImage& pixels, const gpu::PackedLevel& level,
                           const std::uint8_t* flat_pixels, cuda::FlatTables tables) {
    SCOPED_TRACE(testing::Message() << "level " << level.index << ", " << pixels.size());
    const auto table = [&](const unsigned* flat) {
      return download(flat + level.offset, {level.width + 1, level.height + 1}, level.pitch);
    };
    EXPECT_TRUE(download(flat_pixels + level.offset + level.pitch, pixels.size(), level.pitch) ==
                pixels);
    EXPECT_TRUE(table(tables.sums) == integrate(pixels.view()));
    EXPECT_TRUE(table(tables.squares) == integrate_squares(pixels.view()));
    EXPECT_TRUE(table(tables.tilted) == integrate_tilted(pixels.view()));
  }
};

TEST_F(CudaPyramid, EqualsTheReferenceAtSmallAndOddSizes) {
  for (const int width : {1, 2, 3, 7, 8, 31, 127, 128, 129, 849}) {
    for (const int height : {1, 2, 15, 16, 17, 33, 481}) {
      expect_equal(test::noise({width, height}, width + height), 1.3);
    }
  }
}

TEST_F(CudaPyramid, EqualsTheReferenceInSeveralPasses) {
  expect_equal(test::noise({640, 480}, 1), 1.1, 200'000);
}

TEST_F(CudaPyramid, EqualsTheReferenceOnLargePictures) {
  expect_equal(test::noise({1920, 1080}, 1), 1.1);
  expect_equal(test::noise({7680, 4320}, 2, 250, 255), 1.5);
  expect_equal(test::noise({16384, 40}, 3), 1.5);
  expect_equal(test::noise({40, 16384}, 4), 1.5);
}

}  // namespace
}  // namespace facetrackd
