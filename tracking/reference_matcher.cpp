#include "tracking/reference_matcher.h"

#include <algorithm>
#include <limits>

#include "tracking/match_arithmetic.h"
#include "tracking/patch.h"

namespace facetrackd {
namespace {

using matching::OffsetGrid;

Match match_at(const Search& search, const Window& window) {
  const Appearance appearance =
      Patch(HostFrame::luma_of(*search.frame), window, 0).describe(0, 0, search.illumination);
  return {window, cost_between(appearance, search.target), appearance};
}

int best_in(const OffsetGrid& grid, const Patch& patch, const Search& search) {
  auto best = std::numeric_limits<std::uint64_t>::max();
  for (int index = 0; index < grid.count(); ++index) {
    const int x = grid.x(index);
    const int y = grid.y(index);
    const int cost = cost_between(patch.describe(x, y, search.illumination), search.target);
    best = std::min(best, matching::rank(cost, x, y, index));
  }
  return matching::index_in(best);
}

/// Tries every other cell within the radius, then the cells around the best of those.
Window best_whole_cell_window(const Search& search) {
  const Patch patch(HostFrame::luma_of(*search.frame), search.start, search.radius + 1);
  const OffsetGrid coarse{0, 0, search.radius / 2, 2};
  const int near = best_in(coarse, patch, search);
  const OffsetGrid fine{coarse.x(near), coarse.y(near), 1, 1};
  const int best = best_in(fine, patch, search);
  return search.start.moved_by_half_cells(2 * fine.x(best), 2 * fine.y(best));
}

Match find(const Search& search) {
  if (search.radius == 0) {
    return match_at(search, search.start);
  }
  Match best = match_at(search, best_whole_cell_window(search));
  for (int round = 0; round < matching::kRefinements; ++round) {
    const Window centre = best.window;
    for (int index = 0; index < matching::probe_count(round); ++index) {
      const Match probe = match_at(search, matching::probe(centre, round, index));
      if (probe.cost < best.cost) {
        best = probe;
      }
    }
  }
  return best;
}

}  // namespace

std::vector<Match> ReferenceMatcher::match(std::span<const Search> searches) {
  std::vector<Match> matches;
  matches.reserve(searches.size());
  for (const Search& search : searches) {
    matches.push_back(find(search));
  }
  return matches;
}

}  // namespace facetrackd
