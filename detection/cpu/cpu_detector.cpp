#include "detection/cpu/cpu_detector.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "detection/cpu/tile_resize.h"
#include "detection/cpu/tile_scan.h"
#include "detection/grouping.h"
#include "detection/scan_plan.h"

namespace facetrackd {
namespace cpu {
namespace {

/// Thinner strips would spend most of their time on the rows that they share with the next.
constexpr int kMinStripRows = 16;

/// Whole rows of one level's grid, since a window's skip depends on all those to its left.
struct Strip {
  const Level* level = nullptr;
  int first_row = 0;
  int rows = 0;
};

/// Strips get smaller as the work runs out, so that the threads end together.
std::vector<Strip> cut_strips(const std::vector<Level>& levels, int threads) {
  std::int64_t windows_left = 0;
  for (const Level& level : levels) {
    windows_left += level.grid.area();
  }
  std::vector<Strip> strips;
  for (const Level& level : levels) {
    const auto [columns, rows] = level.grid;
    for (int row = 0; columns > 0 && row < rows; row += strips.back().rows) {
      const std::int64_t share = threads == 1 ? kTileRows : windows_left / (3 * threads) / columns;
      const auto most = static_cast<int>(std::clamp<std::int64_t>(share, kMinStripRows, kTileRows));
      strips.push_back({&level, row, divide_up(rows - row, divide_up(rows - row, most))});
      windows_left -= strips.back().rows * columns;
    }
  }
  return strips;
}

/// The taps along one axis, kept because a thread's next strip is often of the same level.
class AxisTaps {
 public:
  std::span<const Tap> between(int source_length, int level_length) {
    if (source_length != source_length_ || std::ssize(taps_) != level_length) {
      taps_ = resize_taps(source_length, level_length);
      source_length_ = source_length;
    }
    return taps_;
  }

 private:
  int source_length_ = 0;
  std::vector<Tap> taps_;
};

std::vector<Box> scan_strip(const ScanModel& model, GreyView image, const Strip& strip) {
  thread_local AxisTaps across;
  thread_local AxisTaps down;
  const Level& level = *strip.level;
  const int step = level.step;
  const auto columns = across.between(image.size.width, level.size.width);
  const auto rows =
      down.between(image.size.height, level.size.height)
          .subspan(strip.first_row * step, (strip.rows - 1) * step + model.window.height);
  std::vector<Box> hits;
  RowSkips skips;
  for (int first = 0; first < level.grid.width; first += kTileColumns) {
    const Size grid{std::min(kTileColumns, level.grid.width - first), strip.rows};
    const GreyView pixels = resize_tile(
        image, columns.subspan(first * step, (grid.width - 1) * step + model.window.width), rows);
    for (const WindowIndex hit : scan_tile(model, make_tile(model, pixels, step, grid), skips)) {
      hits.push_back(
          level.box_at(first + hit % kTileColumns, strip.first_row + hit / kTileColumns));
    }
  }
  return hits;
}

}  // namespace
}  // namespace cpu

CpuDetector::CpuDetector(std::shared_ptr<const Cascade> cascade, const ScanSettings& settings,
                         std::shared_ptr<WorkerTeam> team)
    : model_(std::move(cascade), settings.min_contrast),
      settings_(settings),
      team_(std::move(team)) {}

std::vector<Detection> CpuDetector::detect(const Frame& frame) const {
  const GreyView image = HostFrame::luma_of(frame);
  const std::vector<Level> levels = plan_scan(image.size, model_.window, settings_);
  const std::vector<cpu::Strip> strips = cpu::cut_strips(levels, team_->size());
  std::vector<std::vector<Box>> hits_by_strip(strips.size());
  team_->for_each(strips.size(), [&](std::size_t strip) {
    hits_by_strip[strip] = cpu::scan_strip(model_, image, strips[strip]);
  });
  std::vector<Box> hits;
  for (std::vector<Box>& found : hits_by_strip) {
    hits.insert(hits.end(), found.begin(), found.end());
    found = std::vector<Box>();  // there can be millions
  }
  return group_hits(std::move(hits), settings_.min_neighbors, image.size);
}

}  // namespace facetrackd
