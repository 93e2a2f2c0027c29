#pragma once

#include <vector>

#include "detection/geometry.h"

namespace facetrackd {

/// A place in the picture, from 0 to 1 on both axes, so that it holds at any resolution.
struct Place {
  double x = 0;
  double y = 0;

  bool operator==(const Place&) const = default;
};

inline Place centre_of(const Box& box, Size picture) {
  return {(box.x + box.width / 2.0) / picture.width, (box.y + box.height / 2.0) / picture.height};
}

struct Polygon {
  std::vector<Place> corners;

  /// By the even-odd rule.
  bool contains(Place place) const {
    bool inside = false;
    for (std::size_t index = 0; index < corners.size(); ++index) {
      const Place& a = corners[index];
      const Place& b = corners[(index + 1) % corners.size()];
      inside ^= (a.y > place.y) != (b.y > place.y) &&
                place.x < a.x + (b.x - a.x) * (place.y - a.y) / (b.y - a.y);
    }
    return inside;
  }

  bool operator==(const Polygon&) const = default;
};

}  // namespace facetrackd
