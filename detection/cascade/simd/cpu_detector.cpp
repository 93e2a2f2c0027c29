#include "detection/cascade/simd/cpu_detector.h"

#include <type_traits>
#include <utility>

#include "detection/cascade/cascade_window.h"
#include "detection/cascade/simd/strips.h"
#include "detection/cascade/simd/tile_scan.h"
#include "detection/resize.h"

namespace facetrackd {
namespace cpu {
namespace {

AnyModel prepare(std::shared_ptr<const Cascade> cascade, double min_contrast) {
  if (cascade->kind == FeatureKind::kIlbp) {
    return IlbpModel(std::move(cascade));
  }
  return ScanModel(std::move(cascade), min_contrast);
}

template <typename Model, typename OnHit>
void scan_strip(const Model& model, GreyView image, const Strip& strip, OnHit on_hit) {
  RowSkips skips;
  for_each_tile(model, image, strip, [&](const Tile& tile, int first_column) {
    const auto keep = [&](const std::vector<WindowIndex>& hits) {
      for (const WindowIndex hit : hits) {
        on_hit(first_column + hit % kTileColumns, strip.first_row + hit / kTileColumns);
      }
    };
    const int first_wanted = strip.first_wanted_column - first_column;
    if constexpr (std::is_same_v<Model, IlbpModel>) {
      if (first_wanted < tile.grid.width) {
        keep(scan_tile(model, tile));
      }
    } else {
      keep(scan_tile(model, tile, skips, first_wanted));
    }
  });
}

/// Judges a hit again, since the scan keeps no totals. All hits must be of one level.
class HitWeigher {
 public:
  HitWeigher(const Cascade& cascade, GreyView image, double min_contrast)
      : cascade_(cascade), image_(image), min_contrast_(min_contrast) {}

  WeightedBox operator()(const Level& level, int column, int row) {
    if (columns_.empty()) {
      columns_ = resize_taps(image_.size.width, level.size.width);
      rows_ = resize_taps(image_.size.height, level.size.height);
    }
    const int left = column * level.step;
    const int top = row * level.step;
    const GreyImage pixels =
        resize(image_, std::span(columns_).subspan(left, cascade_.window_width),
               std::span(rows_).subspan(top, cascade_.window_height));
    const Integrals integrals = integrals_for(cascade_, pixels.view());
    const CascadeWindow window(cascade_, integrals, 0, 0, min_contrast_);
    return {level.box_at(column, row), window.total(cascade_.stages.back())};
  }

 private:
  const Cascade& cascade_;
  GreyView image_;
  double min_contrast_;
  std::vector<Tap> columns_;
  std::vector<Tap> rows_;
};

}  // namespace
}  // namespace cpu

CpuDetector::CpuDetector(std::shared_ptr<const Cascade> cascade, const ScanSettings& settings,
                         std::shared_ptr<WorkerTeam> team)
    : cascade_(std::move(cascade)),
      model_(cpu::prepare(cascade_, settings.min_contrast)),
      settings_(settings),
      team_(std::move(team)) {}

template <typename Describe>
auto CpuDetector::find_hits(GreyView image, ScanAreas areas, const Describe& describe) const {
  using Hits = std::vector<std::invoke_result_t<Describe, const Level&, int, int>>;
  const Size window = std::visit([](const cpu::TileModel& model) { return model.window; }, model_);
  const std::vector<Level> levels = plan_scan(image.size, window, settings_);
  const std::vector<cpu::Strip> strips = cpu::cut_strips(levels, areas, team_->size());
  std::vector<Hits> hits_by_strip(strips.size());
  team_->for_each(strips.size(), [&](std::size_t index) {
    const cpu::Strip& strip = strips[index];
    Describe own = describe;
    Hits found;
    const auto keep = [&](int column, int row) { found.push_back(own(*strip.level, column, row)); };
    std::visit([&](const auto& model) { cpu::scan_strip(model, image, strip, keep); }, model_);
    hits_by_strip[index] = std::move(found);
  });
  Hits hits;
  for (Hits& found : hits_by_strip) {
    hits.insert(hits.end(), found.begin(), found.end());
    found = Hits();  // there can be millions
  }
  return hits;
}

Detections CpuDetector::detect_in(const Frame& frame, ScanAreas areas) const {
  const GreyView image = HostFrame::luma_of(frame);
  const auto box_of = [](const Level& level, int column, int row) {
    return level.box_at(column, row);
  };
  return group_hits(find_hits(image, areas, box_of), settings_.min_neighbors, image.size, areas);
}

std::vector<WeightedBox> CpuDetector::detect_with_weights(GreyView image) const {
  const cpu::HitWeigher weigher(*cascade_, image, settings_.min_contrast);
  return group_weighted_hits(find_hits(image, kEverywhere, weigher), settings_.min_neighbors,
                             image.size);
}

}  // namespace facetrackd
