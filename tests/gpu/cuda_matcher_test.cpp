#include <random>

#include "tests/gpu/on_gpu.h"
#include "tests/support/images.h"
#include "tests/support/scenes.h"

namespace facetrackd {
namespace {

class CudaMatcher : public test::OnGpu {
 protected:
  /// Searches anywhere in the image, for faces of any size, with targets near and far.
  void expect_equal(const GreyImage& image, int count) {
    const Size size = image.size();
    const HostFrame host_frame(image);
    const auto truth = reference->make_matcher();
    std::mt19937 random(size.width);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    std::vector<Search> searches;
    for (int index = 0; index < count; ++index) {
      const int side = 1 + below(index % 4 == 0 ? size.width : 120);
      const Box face{below(size.width) - side / 2, below(size.height) - side / 2, side,
                     side + below(side)};
      Search search{&host_frame, confine(window_around(face), size), 0,
                    below(3) == 0 ? Illumination::kOff : Illumination::kFit};
      search.target = truth->match({&search, 1}).front().appearance;
      search.start = confine(
          search.start.moved_by_half_cells(below(41) - 20, below(41) - 20).scaled(950 + below(100)),
          size);
      search.radius = 2 * below(kMaxSearchRadius / 2 + 1);
      searches.push_back(search);
    }
    const std::vector<Match> expected = truth->match(searches);

    const std::shared_ptr<const Frame> frame = cuda->copy_frame(image.view());
    for (Search& search : searches) {
      search.frame = frame.get();
    }
    const std::vector<Match> matches = cuda->make_matcher()->match(searches);
    ASSERT_EQ(matches.size(), expected.size());
    for (int index = 0; index < count; ++index) {
      ASSERT_TRUE(matches[index] == expected[index])
          << size << ", search " << index << " of radius " << searches[index].radius << ": cost "
          << matches[index].cost << ", not " << expected[index].cost;
    }
  }
};

TEST_F(CudaMatcher, EqualsTheReference) {
  expect_equal(test::blobs({640, 480}, 1), 200);
  expect_equal(test::noise({333, 77}, 2), 50);
  expect_equal(test::blobs({1, 1}, 3), 10);
  expect_equal(test::blobs({2, 90}, 4), 10);
  expect_equal(test::blobs({64, 64}, 5), 0);
}

TEST_F(CudaMatcher, EqualsTheReferenceInBlackAndWhite) {
  expect_equal(test::noise({200, 200}, 1, 0, 2), 30);
  expect_equal(test::noise({201, 200}, 2, 254, 255), 30);
  expect_equal(GreyImage({202, 200}), 30);
}

TEST_F(CudaMatcher, EqualsTheReferenceOnLargePictures) {
  expect_equal(test::blobs({7680, 4320}, 1, 30), 60);
}

TEST_F(CudaMatcher, GivesTheReferencesTracks) {
  const test::Play play{80, [](int frame) {
                          return std::vector<test::Actor>{
                              {1, {20 + 3 * frame, 60, 40 + frame / 4, 40 + frame / 4}},
                              {2, {250 - 3 * frame, 80, 50, 50}}};
                        }};
  Tracker on_host({});
  Tracker on_device({});
  const std::vector<TrackUpdate> expected = test::track_play(*reference, on_host, play);
  EXPECT_EQ(expected[25].visible.size(), 2U);
  EXPECT_TRUE(test::track_play(*cuda, on_device, play) == expected);
}

}  // namespace
}  // namespace facetrackd
