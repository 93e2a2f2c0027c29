#include "tracking/matching/appearance.h"

#include <cmath>
#include <cstdlib>
#include <numeric>

#include "tracking/matching/match_arithmetic.h"

namespace facetrackd {
namespace {

Appearance less_mean(Appearance greys) {
  const int mean = std::accumulate(greys.begin(), greys.end(), 0) / kWindowCells;
  for (int cell = 0; cell < kWindowCells; ++cell) {
    greys[cell] = static_cast<std::int8_t>(std::clamp(greys[cell] - mean, -127, 127));
  }
  return greys;
}

double centred_unlikeness(std::span<const std::int8_t> a, std::span<const std::int8_t> b) {
  // Two unrelated patterns differ by about 0.7 of their sizes together.
  const matching::LookSums sums = matching::sum_looks(a, b);
  return sums.cost / (0.7 * sums.strengths + 1);
}

/// With 15 bits after the point.
std::int16_t as_fraction(double share) {
  return static_cast<std::int16_t>(std::lround(share * 32767));
}

}  // namespace

int cost_between(const Appearance& a, const Appearance& b, Features features) {
  int cost = 0;
  if (features == Features::kGrey) {
    for (std::size_t cell = 0; cell < a.size(); ++cell) {
      cost += std::abs(a[cell] - b[cell]);
    }
    return matching::kPlainWeight * cost;
  }
  const auto& weights = matching::tables().weights;
  for (int first = 0; first < kChannels * kWindowCells; first += kWindowCells) {
    for (int cell = 0; cell < kWindowCells; ++cell) {
      // In 16 bits, so that the compiler can use vectors.
      const auto step = static_cast<std::int16_t>(a[first + cell] - b[first + cell]);
      cost += std::int16_t{weights[cell]} * std::max(step, static_cast<std::int16_t>(-step));
    }
  }
  return cost;
}

int strength_of(const Appearance& appearance) {
  static constexpr Appearance kBlank{};
  return cost_between(appearance, kBlank);
}

double unlikeness(const Appearance& a, const Appearance& b, Features features) {
  return features == Features::kGrey ? centred_unlikeness(less_mean(a), less_mean(b))
                                     : centred_unlikeness(a, b);
}

double shading_unlikeness(Shading a, Shading b) {
  return centred_unlikeness(a, b);
}

AverageLook::AverageLook(const Appearance& first) {
  std::ranges::transform(first, cells_.begin(),
                         [](std::int8_t cell) { return cell * (1 << matching::kFineLookBits); });
}

void AverageLook::blend(const Appearance& seen, double share) {
  matching::blend_look(cells_, seen, as_fraction(share));
}

void AverageLook::mix_with(const AverageLook& other, double share, Appearance& mixed) const {
  matching::mix_looks(cells_, other.cells_, as_fraction(share), mixed);
}

Appearance AverageLook::rounded() const {
  Appearance whole;
  mix_with(*this, 0, whole);
  return whole;
}

double share_after(double seconds, double memory) {
  return 1 - std::exp(-seconds / memory);
}

}  // namespace facetrackd
