#include "detection/training/miner.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "detection/cpu/ilbp_scan.h"
#include "detection/cpu/strips.h"
#include "detection/training/variation.h"

namespace facetrackd::training {
namespace {

/// Keeps up to `most` of the hits, each as likely as any other.
Haul scan_view(const cpu::IlbpModel& model, GreyView view, std::size_t most, Dice& dice) {
  Haul haul{{model.window}};
  const std::vector<Level> levels = plan_scan(view.size, model.window, {});
  for (const cpu::Strip& strip : cpu::cut_strips(levels, 1)) {
    cpu::for_each_tile(model, view, strip, [&](const cpu::Tile& tile, int /*first_column*/) {
      haul.windows += tile.grid.area();
      for (const cpu::WindowIndex hit : cpu::scan_tile(model, tile)) {
        const GreyView window{&tile.pixels.at(hit % cpu::kTileColumns * tile.step,
                                              hit / cpu::kTileColumns * tile.step),
                              model.window, tile.pixels.stride};
        if (std::cmp_less(haul.hits++, most)) {
          haul.kept.add(window);
        } else if (const std::size_t place = dice.below(haul.hits); place < most) {
          copy_pixels(window, haul.kept.span(place));
        }
      }
    });
  }
  return haul;
}

/// Adds the hauls of `count` views in their order, whichever thread scans them.
template <typename Scan>
void add_views(Haul& all, std::size_t count, WorkerTeam& team, Scan scan) {
  std::vector<Haul> hauls(count);
  team.for_each(count, [&](std::size_t view) { hauls[view] = scan(view); });
  for (const Haul& haul : hauls) {
    all.kept.pixels.insert(all.kept.pixels.end(), haul.kept.pixels.begin(), haul.kept.pixels.end());
    all.hits += haul.hits;
    all.windows += haul.windows;
  }
}

}  // namespace

Haul mine(const Cascade& cascade, std::span<const GreyImage> backgrounds, const MiningGoal& goal,
          WorkerTeam& team) {
  constexpr std::size_t kViewsAtOnce = 64;
  // No one texture may fill the samples.
  constexpr std::size_t kFewestViews = 500;
  const std::size_t most_each =
      goal.samples / std::clamp(2 * backgrounds.size(), kViewsAtOnce, kFewestViews) + 1;
  // Making a view takes as long as scanning this many windows, however few it has.
  constexpr std::int64_t kWindowsPerView = 2000;
  const std::size_t most_rounds = goal.most_windows / (kViewsAtOnce * kWindowsPerView) + 1;
  const cpu::IlbpModel model(std::make_shared<const Cascade>(cascade));
  Haul all{{model.window}};
  for (std::size_t round = 0;
       round < most_rounds && all.kept.size() < goal.samples && all.windows < goal.most_windows;
       ++round) {
    add_views(all, kViewsAtOnce, team, [&](std::size_t view) {
      Dice dice{goal.seed, round, view};
      const GreyImage varied =
          vary_background(backgrounds[dice.below(backgrounds.size())].view(), dice);
      return scan_view(model, varied.view(), most_each, dice);
    });
  }
  all.kept.resize(std::min(all.kept.size(), goal.samples));
  return all;
}

Haul count_hits(const Cascade& cascade, std::span<const GreyImage> backgrounds, WorkerTeam& team) {
  const cpu::IlbpModel model(std::make_shared<const Cascade>(cascade));
  Haul all{{model.window}};
  add_views(all, backgrounds.size(), team, [&](std::size_t view) {
    Dice unused{};
    return scan_view(model, backgrounds[view].view(), 0, unused);
  });
  return all;
}

}  // namespace facetrackd::training
