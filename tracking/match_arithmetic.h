// The scalar steps of matching, which every back end shares. All are in integers, so the order of
// a sum never matters.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tracking/matcher.h"

namespace facetrackd::matching {

/// Sampled grey levels have four bits after the point.
inline constexpr int kGreyLevels = 255 * 16 + 1;
/// A factor of e in brightness is 512, so black to white is less than this.
inline constexpr int kLogLevels = 1600;

struct Tables {
  /// In logarithms, light that multiplies the picture becomes a term that can be subtracted.
  std::array<std::int16_t, kGreyLevels> log_of_grey;
  /// Roots keep one strong edge from outvoting the rest of a face.
  std::array<std::int16_t, kLogLevels> root_of_step;
  /// The middle of a window counts most, since its rim is background.
  std::array<std::uint8_t, kWindowCells> weights;
};

const Tables& tables();

constexpr int taps_per_cell(int cell_length) {
  return std::clamp((cell_length + 2 * kPixel - 1) / (2 * kPixel), 1, 4);
}

/// Two neighbouring pixels along an axis, and the second one's share of 64.
struct SampleTap {
  int first;
  int second;
  int share;
};

/// Tap `tap` of `taps`, spread evenly over the cell that starts at `start`. Edge pixels repeat.
constexpr SampleTap sample_tap(int start, int cell_length, int tap, int taps, int pixels) {
  const int position = std::clamp(start + (2 * tap + 1) * cell_length / (2 * taps) - kPixel / 2, 0,
                                  (pixels - 1) * kPixel);
  const int first = position >> kSubpixelBits;
  return {first, std::min(first + 1, pixels - 1), (position & (kPixel - 1)) >> (kSubpixelBits - 6)};
}

/// A bilinear sample, 4096 times over.
constexpr int sample(const std::uint8_t* pixels, std::ptrdiff_t stride, SampleTap x, SampleTap y) {
  const std::uint8_t* upper = pixels + y.first * stride;
  const std::uint8_t* lower = pixels + y.second * stride;
  return (64 - y.share) * ((64 - x.share) * upper[x.first] + x.share * upper[x.second]) +
         y.share * ((64 - x.share) * lower[x.first] + x.share * lower[x.second]);
}

constexpr int mean_grey(int sum_of_samples, int samples) {
  return (sum_of_samples + 128 * samples) / (256 * samples);
}

/// The Legendre polynomials of order 1 and 2 over the window's cells, scaled to whole numbers.
constexpr int legendre_1(int cell) {
  return 2 * cell - (kWindowSide - 1);
}

constexpr int legendre_2(int cell) {
  return (3 * legendre_1(cell) * legendre_1(cell) - (kWindowCells - 1)) / 4;
}

template <typename Polynomial>
constexpr int squared_norm(Polynomial polynomial) {
  int sum = 0;
  for (int cell = 0; cell < kWindowSide; ++cell) {
    sum += kWindowSide * polynomial(cell) * polynomial(cell);
  }
  return sum;
}

/// The light along one axis. The polynomials are orthogonal, so least squares is a projection.
class AxisLight {
 public:
  constexpr AxisLight() = default;

  /// The moments are the window's sums of shading times each polynomial.
  constexpr AxisLight(int first_moment, int second_moment)
      : first_(coefficient(first_moment, kFirstNorm)),
        second_(coefficient(second_moment, kSecondNorm)) {}

  constexpr int at(int cell) const {
    return (first_ * legendre_1(cell) + second_ * legendre_2(cell) + (1 << 11)) >> 12;
  }

 private:
  static constexpr int kFirstNorm = squared_norm(legendre_1);
  static constexpr int kSecondNorm = squared_norm(legendre_2);

  static constexpr int coefficient(int moment, int norm) {
    return static_cast<int>(std::int64_t{moment} * (1 << 12) / norm);
  }

  int first_ = 0;
  int second_ = 0;
};

constexpr int mean_of_cells(int sum) {
  return (sum + kWindowCells / 2) / kWindowCells;
}

/// Brings a channel to a set mean size. Without that a blank wall, relit, matches a face well.
constexpr int contrast_gain(int channel, int sum_of_sizes) {
  const int mean_size = channel == 0 ? 32 : 22;
  // The floor keeps sensor noise on an even surface from being blown up into a pattern.
  constexpr int kFloor = 2 * kWindowCells;
  return (mean_size * kWindowCells << 12) / (sum_of_sizes + kFloor);
}

constexpr int normalised(int value, int gain) {
  return std::clamp((value * gain + (1 << 11)) >> 12, -127, 127);
}

/// A cost counts for a little more with the distance moved.
constexpr std::uint64_t distance_factor(int cells_across, int cells_down) {
  constexpr int kDoublingSquaredDistance = 3333;
  return kDoublingSquaredDistance + cells_across * cells_across + cells_down * cells_down;
}

/// Orders candidates by that, and then by `index`.
constexpr std::uint64_t rank(int cost, int cells_across, int cells_down, int index) {
  return (cost * distance_factor(cells_across, cells_down) << 16) | index;
}

constexpr int cost_in(std::uint64_t rank, int cells_across, int cells_down) {
  return static_cast<int>((rank >> 16) / distance_factor(cells_across, cells_down));
}

constexpr int index_in(std::uint64_t rank) {
  return static_cast<int>(rank & 0xffff);
}

/// A square of candidate offsets, in reading order.
struct OffsetGrid {
  int centre_x;
  int centre_y;
  int reach;  ///< steps each way
  int step;

  constexpr int side() const { return 2 * reach + 1; }
  constexpr int count() const { return side() * side(); }
  constexpr int x(int index) const { return centre_x + (index % side() - reach) * step; }
  constexpr int y(int index) const { return centre_y + (index / side() - reach) * step; }
};

/// The best whole-cell window is refined in rounds: by half cells, then in size.
inline constexpr int kRefinements = 2;

constexpr int probe_count(int round) {
  return round == 0 ? 8 : 2;
}

constexpr Window probe(Window best, int round, int index) {
  if (round == 0) {
    constexpr OffsetGrid kAround{0, 0, 1, 1};
    const int place = index < 4 ? index : index + 1;  // the centre is `best` itself
    return best.moved_by_half_cells(kAround.x(place), kAround.y(place));
  }
  return best.scaled(index == 0 ? 971 : 1030);
}

}  // namespace facetrackd::matching
