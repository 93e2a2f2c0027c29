#pragma once

#include <ostream>

#include "detection/detector.h"
#include "detection/image.h"

namespace facetrackd {

std::ostream& operator<<(std::ostream& out, const Size& size);
std::ostream& operator<<(std::ostream& out, const Box& box);
std::ostream& operator<<(std::ostream& out, const Detection& detection);

namespace test {

/// Independent grey levels from `least` to `most`.
GreyImage noise(Size size, unsigned seed, int least = 0, int most = 255);

/// Smooth blobs about `grain` pixels across.
GreyImage blobs(Size size, unsigned seed, int grain = 6);

/// Black and white squares, which drive sums to their limits.
GreyImage chessboard(Size size, Size square);

/// `picture` repeated in both directions, starting at its pixel (x, y), to fill `size`.
GreyImage tiled(GreyView picture, Size size, int x = 0, int y = 0);

}  // namespace test
}  // namespace facetrackd
