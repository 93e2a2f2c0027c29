#include "tracking/scene/area_planner.h"

#include <utility>

#include "detection/stretch.h"

namespace facetrackd {
namespace {

constexpr int kAreaCellSide = 32;
/// Someone who stops is still blurred in the last frame that differs.
constexpr double kSecondsAfterChange = 0.5;
/// A still face is not found by every scan.
constexpr double kSecondsAfterFace = 3;
/// So two more look for it, however far apart they are.
constexpr double kScansAfterFace = 2.5;
/// With one part in so many wanted, all is scanned. The margins that a detector needs around each
/// area would leave little saved, and a network rates faint faces better in the whole picture.
constexpr int kBusyParts = 3;
/// With more groups of cells than this, their bounds are scanned.
constexpr std::size_t kMostGroups = 32;

/// With a rim of half a cell, since a face's hits lie around its centre.
bool is_inside(const std::vector<Polygon>& masks, int column, int row, Size frame) {
  constexpr int kStep = kAreaCellSide / 4;
  const Box cell{column * kAreaCellSide, row * kAreaCellSide, kAreaCellSide, kAreaCellSide};
  const Box rimmed = clip(grown(cell, kAreaCellSide / 2), frame);
  for (int y = rimmed.y; y < rimmed.bottom(); y += kStep) {
    for (int x = rimmed.x; x < rimmed.right(); x += kStep) {
      const Place place = centre_of({x, y, 1, 1}, frame);
      if (std::ranges::none_of(masks, [&](const Polygon& mask) { return mask.contains(place); })) {
        return false;
      }
    }
  }
  return true;
}

/// The runs of cells in one row of `within` for which `holds(column)`.
template <typename Holds>
std::vector<Box> runs_of(const Box& within, int row, Holds holds) {
  std::vector<Box> runs;
  for (int column = within.x; column < within.right(); ++column) {
    if (!holds(column)) {
      continue;
    }
    if (runs.empty() || runs.back().right() != column) {
      runs.push_back({column, row, 0, 1});
    }
    ++runs.back().width;
  }
  return runs;
}

Box all_of(Size size) {
  return {0, 0, size.width, size.height};
}

}  // namespace

std::vector<Box> AreaPlanner::plan(const BlockSums& sums, Size frame, double time) {
  want_found_faces(time - time_);
  lay_out(frame);
  time_ = time;
  if (const auto changed = changes_.observe(sums); changed && next_sweep_) {
    const Size blocks = sums.size();
    for (const int index : *changed) {
      const Box block = rescaled({index % blocks.width, index / blocks.width, 1, 1}, blocks, frame);
      want(cells_under(grown(block, kAreaCellSide / 2)), kSecondsAfterChange);
    }
  } else {
    want(all_of(wanted_until_.size()), kSecondsAfterChange);
  }
  if (time >= next_sweep_.value_or(time)) {
    next_sweep_ = time + sweep_seconds_ * (next_sweep_ ? 1 : 1 - phase_);
    changes_.start_from(sums);
    return plan_everything(frame);
  }
  const std::vector<Box> groups = wanted_groups();
  std::int64_t cells = 0;
  for (const Box& group : groups) {
    cells += group.area();
  }
  const bool is_busy = kBusyParts * cells > wanted_until_.size().area();
  return is_busy ? plan_everything(frame) : unmasked_areas(groups);
}

std::vector<Box> AreaPlanner::plan_everything(Size frame) {
  lay_out(frame);
  return unmasked_areas({all_of(is_masked_.size())});
}

void AreaPlanner::want_found_faces(double scan_interval) {
  // An interval as long as a sweep's may be an outage, and all is scanned after it anyway.
  const double seconds =
      std::max(kSecondsAfterFace, std::min(kScansAfterFace * scan_interval, sweep_seconds_));
  for (const Detection& face : std::exchange(found_, {})) {
    want(cells_under(face.box), seconds);
  }
}

void AreaPlanner::lay_out(Size frame) {
  if (std::exchange(frame_, frame) == frame) {
    return;
  }
  const Size cells{divide_up(frame.width, kAreaCellSide), divide_up(frame.height, kAreaCellSide)};
  next_sweep_.reset();
  wanted_until_ = Image<double>(cells);
  is_masked_ = GreyImage(cells);
  for (int row = 0; row < cells.height; ++row) {
    for (int column = 0; column < cells.width; ++column) {
      is_masked_.at(column, row) = is_inside(masks_, column, row, frame) ? 1 : 0;
    }
  }
}

Box AreaPlanner::cells_under(const Box& area) const {
  const int column = area.x / kAreaCellSide;
  const int row = area.y / kAreaCellSide;
  return clip({column, row, divide_up(area.right(), kAreaCellSide) - column,
               divide_up(area.bottom(), kAreaCellSide) - row},
              wanted_until_.size());
}

void AreaPlanner::want(const Box& cells, double seconds) {
  for (int row = cells.y; row < cells.bottom(); ++row) {
    for (int column = cells.x; column < cells.right(); ++column) {
      double& until = wanted_until_.at(column, row);
      until = std::max(until, time_ + seconds);
    }
  }
}

/// The bounds of each group of wanted cells. They also cover a moving face's plain inside.
std::vector<Box> AreaPlanner::wanted_groups() const {
  const Box all = all_of(wanted_until_.size());
  std::vector<Box> groups;
  for (int row = 0; row < all.height; ++row) {
    const auto is_wanted = [&](int column) {
      return time_ < wanted_until_.at(column, row) && is_masked_.at(column, row) == 0;
    };
    std::ranges::copy(runs_of(all, row, is_wanted), std::back_inserter(groups));
    const bool are_too_many = groups.size() > kMostGroups;
    join_boxes(groups, [&](const Box& a, const Box& b) {
      return are_too_many || intersection(grown(a, 1), b).area() > 0;
    });
  }
  return groups;
}

std::vector<Box> AreaPlanner::unmasked_areas(const std::vector<Box>& groups) const {
  std::vector<Box> areas;
  for (const Box& group : groups) {
    for (int row = group.y; row < group.bottom(); ++row) {
      const auto is_open = [&](int column) { return is_masked_.at(column, row) == 0; };
      for (const Box& run : runs_of(group, row, is_open)) {
        const auto above = std::ranges::find_if(areas, [&](const Box& area) {
          return area.x == run.x && area.width == run.width && area.bottom() == row;
        });
        if (above == areas.end()) {
          areas.push_back(run);
        } else {
          ++above->height;
        }
      }
    }
  }
  for (Box& area : areas) {
    area = clip({kAreaCellSide * area.x, kAreaCellSide * area.y, kAreaCellSide * area.width,
                 kAreaCellSide * area.height},
                frame_);
  }
  return areas;
}

}  // namespace facetrackd
