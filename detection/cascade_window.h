#pragma once

#include <cstdint>

#include "detection/integral.h"
#include "models/cascade.h"

namespace facetrackd {

/// The tables that `cascade` reads.
Integrals integrals_for(const Cascade& cascade, GreyView level);

/// One window of one level, judged by a cascade. This defines what every back end must compute.
class CascadeWindow {
 public:
  CascadeWindow(const Cascade& cascade, const Integrals& integrals, int x, int y,
                double min_contrast);

  /// Too even to normalise, so rejected before the first stage. LBP windows never are.
  bool is_flat() const { return flat_; }

  /// The sum of the stage's leaves.
  double total(const Stage& stage) const;
  bool passes(const Stage& stage) const { return total(stage) >= stage.threshold; }

 private:
  std::uint32_t upright_sum(const IntegralTable& table, const FeatureRect& rect) const;
  std::uint32_t tilted_sum(const FeatureRect& rect) const;
  float haar_value(const Feature& feature) const;
  unsigned lbp_code(const FeatureRect& first_cell) const;
  bool goes_left(const Node& node) const;

  const Cascade& cascade_;
  const Integrals& integrals_;
  int x_;
  int y_;
  bool flat_ = false;
  float normaliser_ = 1;
};

}  // namespace facetrackd
