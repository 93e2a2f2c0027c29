#pragma once

#include <cstddef>

#include "detection/image.h"

namespace facetrackd {

/// How to make a stored picture upright: mirror it, then swap its axes.
struct Orientation {
  bool mirror_x = false;
  bool mirror_y = false;
  bool transpose = false;

  static Orientation clockwise(int quarter_turns) {
    return {.mirror_x = quarter_turns >= 2,
            .mirror_y = quarter_turns == 1 || quarter_turns == 2,
            .transpose = quarter_turns % 2 == 1};
  }

  /// The upright size of a stored picture, or the stored size of an upright one.
  Size turn(Size size) const { return transpose ? Size{size.height, size.width} : size; }

  /// A box of a stored picture of that size, in the upright one.
  Box upright(const Box& box, Size picture) const { return swap_axes(mirror(box, picture)); }
  /// The reverse.
  Box stored(const Box& box, Size picture) const { return mirror(swap_axes(box), turn(picture)); }

  bool operator==(const Orientation&) const = default;

 private:
  Box swap_axes(const Box& box) const {
    return transpose ? Box{box.y, box.x, box.height, box.width} : box;
  }

  Box mirror(const Box& box, Size picture) const {
    return {mirror_x ? picture.width - box.right() : box.x,
            mirror_y ? picture.height - box.bottom() : box.y, box.width, box.height};
  }
};

/// `upright` must have the size `orientation.turn(stored.size)`.
template <typename Pixel>
void copy_upright(ImageView<const Pixel> stored, Orientation orientation,
                  ImageView<Pixel> upright) {
  const std::ptrdiff_t next_column = orientation.mirror_x ? -1 : 1;
  const std::ptrdiff_t next_row = orientation.mirror_y ? -stored.stride : stored.stride;
  const std::ptrdiff_t rightwards = orientation.transpose ? next_row : next_column;
  const std::ptrdiff_t downwards = orientation.transpose ? next_column : next_row;
  const Pixel* corner = &stored.at(orientation.mirror_x ? stored.size.width - 1 : 0,
                                   orientation.mirror_y ? stored.size.height - 1 : 0);
  for (int y = 0; y < upright.size.height; ++y) {
    const Pixel* from = corner + y * downwards;
    Pixel* to = upright.row(y);
    for (int x = 0; x < upright.size.width; ++x) {
      to[x] = from[x * rightwards];
    }
  }
}

}  // namespace facetrackd
