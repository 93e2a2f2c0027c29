#include "tests/support/network_cases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "detection/network/network_detector.h"
#include "detection/photo_limits.h"
#include "models/network/onnx_file.h"
#include "tests/support/files.h"
#include "tests/support/images.h"
#include "tests/support/networks.h"

namespace facetrackd::test {
namespace {

std::vector<NetworkInput> whole(Size size, int shrink = 1) {
  return {{{0, 0, size.width, size.height}, shrink}};
}

void odd_sizes(const ExpectEqualCells& expect_equal) {
  const std::array networks{random_network(2), random_network(3)};
  unsigned seed = 0;
  for (const Size size : {Size{1, 1},
                          {2, 1},
                          {1, 2},
                          {3, 5},
                          {4, 3},
                          {31, 33},
                          {32, 32},
                          {60, 65},
                          {61, 29},
                          {101, 75},
                          {124, 161},
                          {258, 97},
                          {481, 37},
                          {7679, 3},
                          {3, 4321},
                          {996, 36}}) {
    ++seed;
    expect_equal(networks[seed % 2], colour_blobs(size, seed), whole(size));
  }
}

void luma_alone(const ExpectEqualCells& expect_equal) {
  for (const Size size : {Size{64, 41}, {67, 40}}) {
    const Box area{0, 0, size.width, size.height};
    expect_equal(random_network(4), colour_blobs(size, 1, Planes::kLuma), {{area}, {area, 2}});
  }
}

void shrunk(const ExpectEqualCells& expect_equal) {
  for (const Size size : {Size{256, 130}, {203, 151}, {1, 1}}) {
    std::vector<NetworkInput> inputs;
    for (const int shrink : {2, 3, 4, 5, 8, 16, 17, 64, 256}) {
      inputs.push_back(whole(size, shrink).front());
    }
    expect_equal(random_network(5), colour_blobs(size, 2), inputs);
  }
}

/// More than one batch holds.
void crops(const ExpectEqualCells& expect_equal) {
  for (const Size size : {Size{200, 120}, {203, 121}}) {
    std::vector<NetworkInput> inputs;
    for (int index = 0; index < 40; ++index) {
      const Box area{index * 14 % 200, index * 22 % 120, 1 + index * 7 % 64, 1 + index * 11 % 50};
      inputs.push_back({clip(area, size), 1 + index % 5 / 3});
    }
    inputs.push_back({{8, 4, 64, 33}});
    expect_equal(random_network(6), colour_blobs(size, 3), inputs);
  }
}

void extreme_pictures(const ExpectEqualCells& expect_equal) {
  for (const Size square : {Size{1, 1}, {2, 3}, {999, 999}}) {
    YuvImage picture({68, 50}, Planes::kLumaAndChroma);
    copy_planes({chessboard(picture.size(), square).view(),
                 chessboard(chroma_size(picture.size()), square).view()},
                picture.span());
    expect_equal(random_network(7), picture, whole(picture.size()));
  }
}

void published_networks(const ExpectEqualCells& expect_equal) {
  for (const char* name : {"face_detection_yunet_2023mar.onnx", "yunet_n_640_640.onnx"}) {
    if (published_network(name).empty()) {
      GTEST_SKIP() << name << " is not in $FACETRACKD_TEST_DATA";
    }
    const auto network = std::make_shared<const Network>(read_network(published_network(name)));
    expect_equal(network, colour_blobs({324, 131}, 4), whole({324, 131}));
  }
}

void longest_sides(const ExpectEqualCells& expect_equal) {
  for (const Size size : {Size{kMaxPhotoSide, 5}, {5, kMaxPhotoSide}}) {
    expect_equal(random_network(9), colour_blobs(size, 6), {{{0, 0, size.width, size.height}, 16}});
  }
}

void large_pictures(const ExpectEqualCells& expect_equal) {
  if (std::getenv("FACETRACKD_LARGE_TESTS") == nullptr) {
    GTEST_SKIP() << "it takes a minute; set FACETRACKD_LARGE_TESTS=1";
  }
  for (const Size size :
       {Size{1920, 1080}, {7679, 4321}, {kMaxPhotoSide, 130}, {130, kMaxPhotoSide}}) {
    expect_equal(random_network(8), colour_blobs(size, 5), plan_passes(size, {}));
  }
}

}  // namespace

std::vector<NetworkCase> network_cases() {
  return {{"OddSizes", odd_sizes},
          {"LumaAlone", luma_alone},
          {"Shrunk", shrunk},
          {"Crops", crops},
          {"ExtremePictures", extreme_pictures},
          {"PublishedNetworks", published_networks},
          {"LongestSides", longest_sides},
          {"LargePictures", large_pictures}};
}

YuvImage colour_blobs(Size size, unsigned seed, Planes planes) {
  YuvImage picture(size, planes);
  for (const GreySpan& plane : {picture.span().luma, picture.span().chroma}) {
    if (plane.pixels != nullptr) {
      const GreyImage smooth = blobs(plane.size, ++seed);
      const GreyImage rough = noise(plane.size, seed, 0, 31);
      std::transform(smooth.view().pixels, smooth.view().pixels + plane.size.area(),
                     rough.view().pixels, plane.pixels, std::bit_xor());
    }
  }
  return picture;
}

std::vector<Cell> all_cells(const NetworkRunner& runner, const Frame& frame,
                            std::span<const NetworkInput> inputs, int least_logit) {
  std::vector<Cell> cells = runner.find_cells(inputs_of(frame, inputs), least_logit);
  std::ranges::sort(cells);
  return cells;
}

std::string first_cell_difference(const std::vector<Cell>& found,
                                  const std::vector<Cell>& expected) {
  const auto [one, other] = std::ranges::mismatch(found, expected);
  if (one == found.end() || other == expected.end()) {
    return found.size() == expected.size()
               ? ""
               : fmt::format("{} cells, not {}", found.size(), expected.size());
  }
  const auto text_of = [](const Cell& cell) {
    return fmt::format("input {}, stride {}, at {},{}: {}", cell.input, cell.stride, cell.x, cell.y,
                       cell.values);
  };
  return text_of(*one) + ", not " + text_of(*other);
}

}  // namespace facetrackd::test
