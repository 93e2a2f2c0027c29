#include "tracking/matching/search_planner.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "tracking/matching/match_arithmetic.h"

namespace facetrackd {
namespace {

/// Until a camera is calibrated: darker, brighter, and more light from either side.
std::vector<LightMode> general_modes() {
  return {{{-0.3}}, {{0.4}}, {{0, 0.3, 0}}, {{0, -0.3, 0}}};
}

Relighting relighting_for(const LightMode& mode, double span) {
  constexpr double kMostGain = 15;
  const auto fixed = [&](double gain) {
    return static_cast<std::int16_t>(
        std::lround(std::clamp(gain, -kMostGain, kMostGain) * Relighting::kUnchanged));
  };
  Relighting light;
  for (int cell = 0; cell < kWindowSide + 2; ++cell) {
    // Polynomials run wild beyond the face that they were fitted to.
    const double place = std::clamp(span * matching::legendre_1(cell - 1) / kWindowSide, -1.0, 1.0);
    light.across[cell] = fixed(1 + mode.across(place));
    light.down[cell] = fixed(mode.down(place));
  }
  return light;
}

}  // namespace

SearchPlanner::SearchPlanner(const TrackerSettings& settings, const Gate& gate)
    : features_(settings.features),
      illumination_(settings.illumination),
      scales_(settings.scales),
      lights_{relighting_for({{0}}, 1)} {
  if (features_ == Features::kGrey && illumination_ == Illumination::kFit) {
    throw std::invalid_argument("fitted illumination needs edge features");
  }
  if (illumination_ == Illumination::kModes) {
    const std::vector<LightMode>& modes = settings.calibration.modes;
    for (const LightMode& mode : modes.empty() ? general_modes() : modes) {
      lights_.push_back(relighting_for(mode, window_span(features_)));
    }
  }
  if (settings.gates) {
    if (!gate.scorer) {
      throw std::invalid_argument("the tracker's gate needs a cascade");
    }
    scorer_ = gate.scorer;
    const WindowScore low{gate.stages / 4, std::numeric_limits<double>::lowest()};
    threshold_ = settings.calibration.gate ? settings.calibration.gate->threshold : low;
  }
}

Search SearchPlanner::look_at(const Frame& frame, const Window& window) const {
  return {.frame = &frame,
          .start = confine(window, frame.size()),
          .features = features_,
          .illumination = illumination_,
          .refines_size = scales_.empty(),
          .relighting = lights_.front()};
}

void SearchPlanner::seek(const Frame& frame, const Window& start, const Appearance& target,
                         std::vector<Search>& searches) const {
  const auto seek_from = [&](const Window& window) {
    Search search = look_at(frame, window);
    search.radius = kMaxSearchRadius;
    search.target = &target;
    if (!scorer_ || bar_unlikely_windows(search)) {
      for (const Relighting& light : lights_) {
        searches.emplace_back(search).relighting = light;
      }
    }
  };
  if (scales_.empty()) {
    seek_from(start);
  }
  for (const double scale : scales_) {
    seek_from(start.scaled(static_cast<int>(std::lround(1000 * scale))));
  }
}

bool SearchPlanner::bar_unlikely_windows(Search& search) const {
  const matching::OffsetGrid grid = matching::coarse_grid(search.radius);
  std::vector<Box> faces;
  faces.reserve(grid.count());
  for (int index = 0; index < grid.count(); ++index) {
    faces.push_back(face_in(search.start.moved_by_half_cells(2 * grid.x(index), 2 * grid.y(index)),
                            window_span(features_)));
  }
  const std::vector<WindowScore> scores = scorer_->score(*search.frame, faces);
  bool any_passed = false;
  for (int index = 0; index < grid.count(); ++index) {
    if (scores[index] < threshold_) {
      search.barred.add(index);
    } else {
      any_passed = true;
    }
  }
  return any_passed;
}

}  // namespace facetrackd
