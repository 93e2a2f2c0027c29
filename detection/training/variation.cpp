#include "detection/training/variation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "detection/window_scorer.h"

namespace facetrackd::training {
namespace {

/// A crop's side over its object's, which leaves room to turn.
constexpr float kCropSpan = 1.6F;
/// Crop pixels for each of the window's. With fewer, sampling twice would blur every object.
constexpr float kCropDetail = 5.0F / 3;

using Shades = Image<float>;

/// From an output pixel to the source, both counted from their centres.
struct Warp {
  float angle;
  float scale_x;
  float scale_y;
  float shift_x;
  float shift_y;
};

/// Past its edges the source is mirrored, and past that repeated.
float folded(float place, int length) {
  const auto last = static_cast<float>(length - 1);
  return std::max(0.0F, last - std::abs(last - std::abs(place)));
}

template <typename Pixel>
void warp(GreyView source, const Warp& how, float rounding, ImageView<Pixel> output) {
  const float cosine = std::cos(how.angle);
  const float sine = std::sin(how.angle);
  const auto centre = [](int length) { return static_cast<float>(length - 1) / 2; };
  for (int y = 0; y < output.size.height; ++y) {
    const float down = (y - centre(output.size.height) + how.shift_y) * how.scale_y;
    for (int x = 0; x < output.size.width; ++x) {
      const float across = (x - centre(output.size.width) + how.shift_x) * how.scale_x;
      const float u =
          folded(centre(source.size.width) + cosine * across - sine * down, source.size.width);
      const float v =
          folded(centre(source.size.height) + sine * across + cosine * down, source.size.height);
      const auto left = static_cast<int>(u);
      const auto top = static_cast<int>(v);
      const int right = std::min(left + 1, source.size.width - 1);
      const auto in_row = [&](int row) {
        return source.at(left, row) + (u - left) * (source.at(right, row) - source.at(left, row));
      };
      const float upper = in_row(top);
      const float lower = in_row(std::min(top + 1, source.size.height - 1));
      output.at(x, y) = static_cast<Pixel>(upper + (v - top) * (lower - upper) + rounding);
    }
  }
}

/// A ramp of light across the window, sometimes with the edge of a shadow.
class Light {
 public:
  Light(Size window, Dice& dice) : gain_(dice.chance(0.25F) ? dice.between(0.15F, 1) : 1) {
    const float angle = dice.between(0, 2 * std::numbers::pi_v<float>);
    const bool is_uneven = dice.chance(0.3F);
    across_ = std::cos(angle) / window.width;
    down_ = std::sin(angle) / window.height;
    edge_ = (across_ * window.width + down_ * window.height) / 2 + dice.around(0.3F);
    sharpness_ = dice.between(0.7F, 4);
    depth_ = is_uneven ? dice.between(0.2F, 0.85F) : 0;
  }

  float at(int x, int y) const {
    const float shade =
        std::clamp(0.5F + sharpness_ * (across_ * x + down_ * y - edge_), 0.0F, 1.0F);
    return gain_ * (1 - depth_ * shade);
  }

 private:
  float gain_;
  float across_;
  float down_;
  float edge_;
  float sharpness_;
  float depth_;
};

}  // namespace

GreyImage crop_object(GreyView picture, const Box& box, Size window) {
  const auto margin = [](int length) {
    return static_cast<int>(std::lround((kCropSpan - 1) / 2 * length));
  };
  const auto detailed = [](int length) {
    return static_cast<int>(std::lround(kCropSpan * kCropDetail * length));
  };
  const Box around{box.x - margin(box.width), box.y - margin(box.height),
                   box.width + 2 * margin(box.width), box.height + 2 * margin(box.height)};
  GreyImage crop({detailed(window.width), detailed(window.height)});
  resize_box(picture, around, crop.span());
  return crop;
}

void vary_object(GreyView crop, const Variation& variation, Dice& dice, GreySpan window) {
  const auto [width, height] = window.size;
  // The shift and the scale cover the gaps between a scan's windows and levels.
  const float scale = kCropDetail * (1 + dice.around(0.10F));
  const float side = variation.mirrors && dice.chance(0.5F) ? -1 : 1;
  const Warp how{dice.around(static_cast<float>(variation.degrees * std::numbers::pi / 180)),
                 side * scale * (1 + dice.around(0.06F)), scale, dice.between(-1, 1),
                 dice.between(-1, 1)};
  Shades rimmed({width + 2, height + 2});
  warp(crop, how, 0, rimmed.span());

  // A scan samples large objects without smoothing, so some looks are sharpened.
  const float blur = dice.chance(0.5F) ? dice.between(-0.4F, 0.8F) : 0;
  const float noise = dice.chance(0.5F) ? dice.between(0, 8) : 1;
  const Light light(window.size, dice);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float own = rimmed.at(x + 1, y + 1);
      const float around = rimmed.at(x, y + 1) + rimmed.at(x + 2, y + 1) + rimmed.at(x + 1, y) +
                           rimmed.at(x + 1, y + 2);
      const float grey = (own + blur * (around / 4 - own)) * light.at(x, y) + dice.around(noise);
      window.at(x, y) = static_cast<std::uint8_t>(std::clamp(grey + 0.5F, 0.0F, 255.0F));
    }
  }
}

GreyImage vary_background(GreyView picture, Dice& dice) {
  // Most views stay nearly upright, since walls, shelves and print do.
  constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
  const std::size_t quarters = dice.below(4);
  const float tilt = dice.around(dice.chance(0.5F) ? 0.1F : kQuarterTurn / 2);
  const float scale = dice.between(0.75F, 1.2F);
  const float side = dice.chance(0.5F) ? -1 : 1;
  const auto [width, height] = picture.size;
  GreyImage view(quarters % 2 == 0 ? picture.size : Size{height, width});
  warp(picture,
       {quarters * kQuarterTurn + tilt, side * scale * (1 + dice.around(0.2F)), scale,
        dice.around(8), dice.around(8)},
       0.5F, view.span());
  if (dice.chance(0.2F)) {
    for (int y = 0; y < view.size().height; ++y) {
      std::uint8_t* const row = view.span().row(y);
      std::transform(row, row + view.size().width, row, [](int grey) { return 255 - grey; });
    }
  }
  return view;
}

}  // namespace facetrackd::training
