#include "detection/cpu/scan_model.h"

#include <cmath>
#include <limits>
#include <utility>

namespace facetrackd::cpu {
namespace {

/// The least float that the reference's test calls flat.
float least_flat_normaliser(Size window, double min_contrast) {
  const double area = (window.width - 2) * (window.height - 2);
  const double limit = 1 / min_contrast;
  // The float nearest to the quotient is the answer, or the one before it.
  const auto nearest = static_cast<float>(limit / area);
  return area * nearest >= limit ? nearest
                                 : std::nextafter(nearest, std::numeric_limits<float>::infinity());
}

}  // namespace

ScanModel::ScanModel(std::shared_ptr<const Cascade> source, double least_contrast)
    : cascade(std::move(source)),
      min_contrast(least_contrast),
      window{cascade->window_width, cascade->window_height},
      tilted(cascade->has_tilted_features()),
      flat_normaliser(least_flat_normaliser(window, min_contrast)),
      layouts(window, tilted),
      plain(*cascade, layouts.plain),
      split(*cascade, layouts.split),
      patch(*cascade, layouts.patch) {}

}  // namespace facetrackd::cpu
