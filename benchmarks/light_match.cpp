// How often the least SAD is the same person, under each way of compensating for light.
//
// FOLDER has a folder of cropped faces for each person, and the first by name is evenly lit. That
// one is the person's template; every other picture is compared with all templates. Modes for a
// picture are calibrated on the other people only.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <set>

#include "daemon/video/photos/picture.h"
#include "engine/backend.h"
#include "models/cascade/cascade_xml.h"
#include "models/model_store.h"
#include "tracking/calibration/calibrator.h"
#include "tracking/matching/search_planner.h"

namespace facetrackd {
namespace {

namespace fs = std::filesystem;

using Person = std::vector<HostFrame>;

Box whole(const Frame& picture) {
  return {0, 0, picture.size().width, picture.size().height};
}

std::vector<Person> read_people(const fs::path& folder) {
  const auto entries = [](const fs::path& path) {
    return std::set<fs::path>(fs::directory_iterator(path), {});
  };
  std::vector<Person> people;
  for (const fs::path& path : entries(folder)) {
    if (fs::is_directory(path) && !fs::is_empty(path)) {
      Person& person = people.emplace_back();
      for (const fs::path& picture : entries(path)) {
        person.emplace_back(read_picture(picture));
      }
    }
  }
  return people;
}

std::vector<LightMode> modes_without(const Person& left_out, const std::vector<Person>& people) {
  const auto scorer =
      make_reference_scorer(std::make_shared<Cascade>(read_cascade(find_model(kDefaultCascade))));
  Calibrator calibrator({}, *scorer);
  for (int id = 0; id < std::ssize(people); ++id) {
    for (const HostFrame& picture : people[id]) {
      if (&people[id] != &left_out) {
        calibrator.add(picture, std::vector<TrackedFace>{{id, whole(picture)}});
      }
    }
  }
  return calibrator.finish().modes;
}

int least_cost(const HostFrame& picture, const HostFrame& model, const SearchPlanner& planner,
               Matcher& matcher) {
  const Search look = planner.look_at(model, window_around(whole(model), 1));
  const Appearance target = matcher.match({&look, 1})[0].appearance;
  std::vector<Search> searches;
  planner.seek(picture, window_around(whole(picture), 1), target, searches);
  for (Search& search : searches) {
    search.radius = 0;  // the faces are aligned
  }
  return std::ranges::min(matcher.match(searches), {}, &Match::cost).cost;
}

double share_recognised(const std::vector<Person>& people, TrackerSettings settings) {
  const auto matcher = make_reference_backend()->make_matcher();
  int right = 0;
  int tried = 0;
  for (const Person& person : people) {
    if (settings.illumination == Illumination::kModes) {
      settings.calibration.modes = modes_without(person, people);
    }
    const SearchPlanner planner(settings, {});
    for (const HostFrame& picture : std::span(person).subspan(1)) {
      const auto nearest = std::ranges::min_element(people, {}, [&](const Person& other) {
        return least_cost(picture, other.front(), planner, *matcher);
      });
      right += &*nearest == &person ? 1 : 0;
      ++tried;
    }
  }
  return 1.0 * right / tried;
}

}  // namespace
}  // namespace facetrackd

int main(int argc, char** argv) try {
  using namespace facetrackd;
  if (argc != 2) {
    std::fputs("usage: light_match FOLDER\n", stderr);
    return 2;
  }
  const std::vector<Person> people = read_people(argv[1]);
  const auto share = [&](Features features, Illumination illumination) {
    return share_recognised(people, {.features = features, .illumination = illumination});
  };
  fmt::print(
      R"({{"off": {}, "fit": {}, "calibrated": {}, "published": {}}})"
      "\n",
      share(Features::kEdges, Illumination::kOff), share(Features::kEdges, Illumination::kFit),
      share(Features::kEdges, Illumination::kModes), share(Features::kGrey, Illumination::kModes));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "light_match: %s\n", error.what());
  return 1;
}
