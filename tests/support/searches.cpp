#include "tests/support/searches.h"

#include <fmt/format.h>

#include <deque>
#include <random>

#include "tracking/matching/match_arithmetic.h"

namespace facetrackd::test {
namespace {

class RandomSearches {
 public:
  RandomSearches(const Frame& frame, Matcher& matcher)
      : frame_(frame), matcher_(matcher), random_(frame.size().width) {}

  Search next() {
    const Size size = frame_.size();
    const int side = 1 + below(below(4) == 0 ? size.width : 120);
    const Box face{below(size.width) - side / 2, below(size.height) - side / 2, side,
                   side + below(side)};
    Search search{.frame = &frame_, .start = confine(window_around(face, 1.4), size)};
    choose_method(search);
    if (below(8) != 0) {
      search.target = &targets_.emplace_back(matcher_.match({&search, 1}).front().appearance);
    }
    const Window moved = search.start.moved_by_half_cells(below(41) - 20, below(41) - 20);
    search.start = confine(moved.scaled(950 + below(100)), size);
    search.radius = 2 * below(kMaxSearchRadius / 2 + 1);
    search.refines_size = below(3) != 0;
    if (below(3) == 0) {
      bar_some(search);
    }
    return search;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  void choose_method(Search& search) {
    search.features = below(4) == 0 ? Features::kGrey : Features::kEdges;
    if (search.features == Features::kGrey || below(2) == 0) {
      search.illumination = below(2) == 0 ? Illumination::kOff : Illumination::kModes;
    }
    for (std::size_t cell = 0; cell < search.relighting.across.size(); ++cell) {
      search.relighting.across[cell] = static_cast<std::int16_t>(below(3000));
      search.relighting.down[cell] = static_cast<std::int16_t>(below(1000) - 500);
    }
  }

  void bar_some(Search& search) {
    const int count = matching::coarse_grid(search.radius).count();
    const int spared = below(count);
    for (int index = 0; index < count; ++index) {
      if (index != spared && below(4) != 0) {
        search.barred.add(index);
      }
    }
  }

  const Frame& frame_;
  Matcher& matcher_;
  std::mt19937 random_;
  std::deque<Appearance> targets_;
};

}  // namespace

std::string first_match_difference(Backend& tuned, const GreyImage& image, int count) {
  const HostFrame host_frame(image);
  const auto truth = make_reference_backend()->make_matcher();
  RandomSearches random(host_frame, *truth);
  std::vector<Search> searches(count);
  std::ranges::generate(searches, [&] { return random.next(); });
  const std::vector<Match> expected = truth->match(searches);

  const std::shared_ptr<const Frame> frame = tuned.copy_frame(image.view());
  for (Search& search : searches) {
    search.frame = frame.get();
  }
  const std::vector<Match> matches = tuned.make_matcher()->match(searches);
  if (matches.size() != expected.size()) {
    return fmt::format("{} matches for {} searches", matches.size(), count);
  }
  for (int index = 0; index < count; ++index) {
    if (const Search& search = searches[index]; matches[index] != expected[index]) {
      return fmt::format("search {} (radius {}, features {}, illumination {}): cost {}, not {}",
                         index, search.radius, static_cast<int>(search.features),
                         static_cast<int>(search.illumination), matches[index].cost,
                         expected[index].cost);
    }
  }
  return "";
}

}  // namespace facetrackd::test
