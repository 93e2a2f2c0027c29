#include "tests/support/images.h"

#include <random>

#include "detection/resize.h"

namespace facetrackd {

std::ostream& operator<<(std::ostream& out, const Size& size) {
  return out << size.width << 'x' << size.height;
}

std::ostream& operator<<(std::ostream& out, const Box& box) {
  return out << box.width << 'x' << box.height << '+' << box.x << '+' << box.y;
}

std::ostream& operator<<(std::ostream& out, const Detection& detection) {
  return out << detection.box << " (" << detection.score << ')';
}

namespace test {

GreyImage noise(Size size, unsigned seed, int least, int most) {
  std::mt19937 random(seed);
  GreyImage image(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      image.at(x, y) = static_cast<std::uint8_t>(least + random() % (most - least + 1));
    }
  }
  return image;
}

GreyImage blobs(Size size, unsigned seed, int grain) {
  return resize(noise({size.width / grain + 2, size.height / grain + 2}, seed).view(), size);
}

GreyImage chessboard(Size size, Size square) {
  GreyImage image(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      image.at(x, y) = (x / square.width + y / square.height) % 2 == 0 ? 0 : 255;
    }
  }
  return image;
}

GreyImage tiled(GreyView picture, Size size, int x, int y) {
  GreyImage image(size);
  for (int row = 0; row < size.height; ++row) {
    for (int column = 0; column < size.width; ++column) {
      image.at(column, row) =
          picture.at((x + column) % picture.size.width, (y + row) % picture.size.height);
    }
  }
  return image;
}

}  // namespace test
}  // namespace facetrackd
