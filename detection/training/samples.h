#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "detection/image.h"

namespace facetrackd::training {

/// The pixels of many windows, one after another.
struct Samples {
  Size window;
  std::vector<std::uint8_t> pixels;

  std::size_t size() const { return pixels.size() / window.area(); }
  void resize(std::size_t count) { pixels.resize(count * window.area()); }

  GreyView view(std::size_t index) const {
    return {&pixels[index * window.area()], window, window.width};
  }
  GreySpan span(std::size_t index) {
    return {&pixels[index * window.area()], window, window.width};
  }

  void add(GreyView sample) {
    resize(size() + 1);
    copy_pixels(sample, span(size() - 1));
  }
};

}  // namespace facetrackd::training
