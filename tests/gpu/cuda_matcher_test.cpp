#include <random>

#include "daemon/video/picture.h"
#include "tests/gpu/on_gpu.h"
#include "tests/support/cascades.h"
#include "tests/support/files.h"
#include "tests/support/images.h"
#include "tests/support/scenes.h"
#include "tests/support/searches.h"

namespace facetrackd {
namespace {

using test::first_match_difference;
using CudaMatcher = test::OnGpu;
using CudaScorer = test::OnGpu;

TEST_F(CudaMatcher, EqualsTheReference) {
  EXPECT_EQ(first_match_difference(*cuda, test::blobs({640, 480}, 1), 200), "");
  EXPECT_EQ(first_match_difference(*cuda, test::noise({333, 77}, 2), 50), "");
  EXPECT_EQ(first_match_difference(*cuda, test::blobs({1, 1}, 3), 10), "");
  EXPECT_EQ(first_match_difference(*cuda, test::blobs({2, 90}, 4), 10), "");
  EXPECT_EQ(first_match_difference(*cuda, test::blobs({64, 64}, 5), 0), "");
}

TEST_F(CudaMatcher, EqualsTheReferenceInBlackAndWhite) {
  EXPECT_EQ(first_match_difference(*cuda, test::noise({200, 200}, 1, 0, 2), 30), "");
  EXPECT_EQ(first_match_difference(*cuda, test::noise({201, 200}, 2, 254, 255), 30), "");
  EXPECT_EQ(first_match_difference(*cuda, GreyImage({202, 200}), 30), "");
}

TEST_F(CudaMatcher, EqualsTheReferenceOnLargePictures) {
  EXPECT_EQ(first_match_difference(*cuda, test::blobs({7680, 4320}, 1, 30), 60), "");
}

TEST_F(CudaMatcher, GivesTheReferencesTracks) {
  const test::Play play{60, [](int frame) {
                          return std::vector<test::Actor>{
                              {1, {20 + 3 * frame, 60, 40 + frame / 4, 40 + frame / 4}},
                              {2, {250 - 3 * frame, 80, 50, 50}}};
                        }};
  for (const TrackerPreset preset : {TrackerPreset::kDefault, TrackerPreset::kPublished}) {
    TrackerSettings settings;
    settings.use(preset);
    const auto tracks_on = [&](Backend& backend) {
      Tracker tracker(settings, {backend.make_scorer(test::stock_cascade("frontalface_alt2")), 4});
      return test::track_play(backend, tracker, play);
    };
    const std::vector<TrackUpdate> expected = tracks_on(*reference);
    EXPECT_EQ(expected[25].visible.size(), 2U);
    EXPECT_TRUE(tracks_on(*cuda) == expected);
  }
}

TEST_F(CudaScorer, EqualsTheReferenceForEveryStockModel) {
  const GreyImage picture = read_picture(test::sample("messi5.jpg"));
  std::mt19937 random(1);
  const auto near = [&](int value, int reach) {
    return value - reach + static_cast<int>(random() % (2 * reach + 1));
  };
  std::vector<Box> boxes{{-900, -900, 30, 30}, {0, 0, 1, 1}};
  for (int index = 0; index < 200; ++index) {
    boxes.push_back({near(226, 3), near(93, 3), near(39, 4), near(39, 4)});
    boxes.push_back({near(250, 300), near(250, 300), near(200, 199), near(200, 199)});
  }
  for (const std::string& name : test::stock_model_names()) {
    const auto scores_on = [&](Backend& backend) {
      return backend.make_scorer(test::stock_cascade(name))
          ->score(*backend.copy_frame(picture.view()), boxes);
    };
    EXPECT_TRUE(scores_on(*cuda) == scores_on(*reference)) << name;
  }
}

}  // namespace
}  // namespace facetrackd
