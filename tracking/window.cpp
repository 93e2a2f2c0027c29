#include "tracking/window.h"

#include <algorithm>
#include <cmath>

namespace facetrackd {
namespace {

constexpr double kWindowPerFace = 1.3;
constexpr double kCellPerFacePixel = kWindowPerFace * kPixel / kWindowSide;
constexpr int kSmallestFace = 4;

int nearest(double value) {
  return static_cast<int>(std::lround(value));
}

}  // namespace

Window window_around(const Box& face) {
  return {(2 * face.x + face.width) * (kPixel / 2), (2 * face.y + face.height) * (kPixel / 2),
          nearest(face.width * kCellPerFacePixel), nearest(face.height * kCellPerFacePixel)};
}

Box face_in(const Window& window) {
  const int width = nearest(window.cell_width / kCellPerFacePixel);
  const int height = nearest(window.cell_height / kCellPerFacePixel);
  return {nearest(1.0 * window.x / kPixel - width / 2.0),
          nearest(1.0 * window.y / kPixel - height / 2.0), width, height};
}

Window confine(Window window, Size frame) {
  const int least = nearest(kSmallestFace * kCellPerFacePixel);
  const int most =
      std::max(least, nearest(std::max(frame.width, frame.height) * kCellPerFacePixel));
  return {std::clamp(window.x, 0, frame.width * kPixel),
          std::clamp(window.y, 0, frame.height * kPixel),
          std::clamp(window.cell_width, least, most), std::clamp(window.cell_height, least, most)};
}

}  // namespace facetrackd
