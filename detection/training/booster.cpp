#include "detection/training/booster.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace facetrackd::training {
namespace {

/// Each plane costs a scan as much as several look-ups do, so there are few.
constexpr auto kPlanes = std::to_array<CodeSite>({{0, 0, 1, 1}, {0, 0, 2, 2}, {0, 0, 3, 3}});

/// A total of this much multiplies the odds by e.
constexpr float kUnit = 64;
/// Small steps generalise better, but the first look-ups must reject quickly.
constexpr float kStep = 0.5F;
/// The weight, of 2 in all, that a code needs to be half believed.
constexpr float kSmoothing = 3e-4F;

constexpr std::size_t kBatch = 64;
using Lanes = std::array<std::uint16_t, kBatch>;

/// The integral tables of a batch of samples, interleaved so that the compiler vectorises.
class BatchIntegral {
 public:
  BatchIntegral(const Samples& samples, std::size_t first, std::size_t count)
      : table_({samples.window.width + 1, samples.window.height + 1}) {
    for (int y = 0; y < samples.window.height; ++y) {
      Lanes row{};
      for (int x = 0; x < samples.window.width; ++x) {
        const std::uint8_t* const pixel = &samples.view(first).at(x, y);
        for (std::size_t lane = 0; lane < count; ++lane) {
          row[lane] += pixel[lane * samples.window.area()];
        }
        std::ranges::transform(row, table_.at(x + 1, y), table_.at(x + 1, y + 1).begin(),
                               std::plus());
      }
    }
  }

  Lanes codes(const CodeSite& site) const {
    const auto [x, y, width, height] = site;
    const Lanes all = sums({x, y, 3 * width, 3 * height});
    Lanes found{};
    for (int cell = 8; cell >= 0; --cell) {
      const Lanes own = sums({x + cell % 3 * width, y + cell / 3 * height, width, height});
      for (std::size_t lane = 0; lane < kBatch; ++lane) {
        found[lane] =
            2 * found[lane] + (static_cast<std::uint16_t>(9 * own[lane]) > all[lane] ? 1 : 0);
      }
    }
    return found;
  }

 private:
  Lanes sums(const Box& box) const {
    Lanes found;
    for (std::size_t lane = 0; lane < kBatch; ++lane) {
      found[lane] = table_.at(box.x, box.y)[lane] - table_.at(box.right(), box.y)[lane] -
                    table_.at(box.x, box.bottom())[lane] +
                    table_.at(box.right(), box.bottom())[lane];
    }
    return found;
  }

  Image<Lanes> table_;
};

/// The samples that the totals get wrong enough to matter, and how much each does.
struct Errors {
  std::vector<std::uint32_t> samples;
  std::vector<float> weights;
  float sum = 0;
};

/// `side` is 1 for objects and -1 for the others. Totals at `even_odds` are undecided.
float error_of(int total, int side, float even_odds) {
  return 1 / (1 + std::exp(side * (total - even_odds) / kUnit));
}

/// The total at which the two classes' mean errors are equal.
float find_even_odds(const CodedSamples& objects, const CodedSamples& others) {
  constexpr std::size_t kEnough = 8000;
  const auto mean_error = [](const std::vector<int>& totals, int side, float even_odds) {
    const std::size_t stride = totals.size() / kEnough + 1;
    double sum = 0;
    for (std::size_t index = 0; index < totals.size(); index += stride) {
      sum += error_of(totals[index], side, even_odds);
    }
    return sum * stride / totals.size();
  };
  auto low = static_cast<float>(std::ranges::min(others.totals()));
  auto high = static_cast<float>(std::ranges::max(objects.totals()));
  while (high - low > 2) {
    const float middle = (low + high) / 2;
    (mean_error(objects.totals(), 1, middle) > mean_error(others.totals(), -1, middle) ? high
                                                                                       : low) =
        middle;
  }
  return (low + high) / 2;
}

/// The weights sum to about 1.
Errors errors_of(const CodedSamples& samples, int side, float even_odds) {
  std::vector<float> all(samples.totals().size());
  std::ranges::transform(samples.totals(), all.begin(),
                         [&](int total) { return error_of(total, side, even_odds); });
  const double sum = std::accumulate(all.begin(), all.end(), 1e-30);
  constexpr double kNegligible = 0.05;  // of the mean
  Errors errors;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index] > kNegligible * sum / all.size()) {
      errors.samples.push_back(index);
      errors.weights.push_back(static_cast<float>(all[index] / sum));
    }
  }
  return errors;
}

using Histogram = std::array<float, kIlbpCodes>;

Histogram histogram_of(const Errors& errors, std::span<const std::uint16_t> codes) {
  Histogram histogram{};
  for (std::size_t index = 0; index < errors.samples.size(); ++index) {
    histogram[codes[errors.samples[index]]] += errors.weights[index];
  }
  return histogram;
}

}  // namespace

std::vector<CodeSite> candidate_sites(Size window) {
  std::vector<CodeSite> sites;
  for (const auto& [left, top, width, height] : kPlanes) {
    for (int y = top; y + 3 * height <= window.height; y += 2) {
      for (int x = left; x + 3 * width <= window.width; x += 2) {
        sites.push_back({x, y, width, height});
      }
    }
  }
  std::ranges::sort(sites);
  return sites;
}

CodedSamples::CodedSamples(const Samples& samples, std::span<const CodeSite> sites,
                           const Cascade& cascade, WorkerTeam& team)
    : sites_(sites), codes_(sites.size()), totals_(samples.size()), alive_(samples.size(), true) {
  team.for_each(sites.size(), [&](std::size_t site) { codes_[site].resize(samples.size()); });
  team.for_each((samples.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
    const std::size_t first = batch * kBatch;
    const std::size_t count = std::min(kBatch, samples.size() - first);
    const BatchIntegral integral(samples, first, count);
    for (std::size_t site = 0; site < sites.size(); ++site) {
      std::copy_n(integral.codes(sites[site]).begin(), count, &codes_[site][first]);
    }
  });
  for (const Stage& stage : cascade.stages) {
    for (const Lookup& lookup :
         std::span(cascade.lookups).subspan(stage.first_tree, stage.tree_count)) {
      add(lookup);
    }
    reject_below(static_cast<int>(stage.threshold));
  }
}

void CodedSamples::add(const Lookup& lookup) {
  const auto codes = codes_at(std::ranges::lower_bound(sites_, lookup.site) - sites_.begin());
  std::ranges::transform(totals_, codes, totals_.begin(),
                         [&](int total, int code) { return total + lookup.weights[code]; });
}

void CodedSamples::reject_below(int threshold) {
  for (std::size_t sample = 0; sample < totals_.size(); ++sample) {
    alive_[sample] = alive_[sample] && totals_[sample] >= threshold;
  }
}

Lookup best_lookup(const CodedSamples& objects, const CodedSamples& others,
                   std::span<const CodeSite> sites, WorkerTeam& team) {
  const float even_odds = find_even_odds(objects, others);
  std::array<Errors, 2> errors;
  team.for_each(2, [&](std::size_t index) {
    errors[index] =
        index == 0 ? errors_of(objects, 1, even_odds) : errors_of(others, -1, even_odds);
  });
  std::vector<Histogram> steps(sites.size());
  std::vector<float> gains(sites.size());
  team.for_each(sites.size(), [&](std::size_t site) {
    const Histogram missed = histogram_of(errors[0], objects.codes_at(site));
    const Histogram mistaken = histogram_of(errors[1], others.codes_at(site));
    float gain = 0;
    for (int code = 0; code < kIlbpCodes; ++code) {
      const float lead = missed[code] - mistaken[code];
      steps[site][code] = lead / (missed[code] + mistaken[code] + kSmoothing);
      gain += lead * steps[site][code];
    }
    gains[site] = gain;
  });
  const std::size_t best = std::ranges::max_element(gains) - gains.begin();
  Lookup lookup{sites[best]};
  std::ranges::transform(steps[best], lookup.weights.begin(), [](float step) {
    return static_cast<std::int8_t>(std::lround(kStep * kUnit * step));
  });
  return lookup;
}

}  // namespace facetrackd::training
