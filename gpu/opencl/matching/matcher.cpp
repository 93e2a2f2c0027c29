#include "gpu/opencl/matching/matcher.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "gpu/opencl/frames.h"
#include "tracking/matching/match_arithmetic.h"

namespace facetrackd::opencl {
namespace {

/// As in match_cost.cl.
struct PackedSearch {
  int frame;  ///< among those of its launch
  Size size;
  Window start;
  int radius;
  cl_bool is_plain;
  cl_bool fits_light;
  cl_bool relights;
  cl_bool refines_size;
  Relighting relighting;
  WindowSet barred;
  Appearance target;
};

/// Neighbouring searches whose frames one launch can name.
struct Launch {
  int first = 0;
  int count = 0;
  std::array<cl_mem, 8> frames{};
};

std::string matcher_source() {
  using namespace matching;
#define FACETRACKD_NAMED(constant) \
  {                                \
    #constant, constant            \
  }
  return definitions({FACETRACKD_NAMED(kWindowSide),
                      FACETRACKD_NAMED(kSubpixelBits),
                      FACETRACKD_NAMED(kChannels),
                      FACETRACKD_NAMED(kMaxSearchRadius),
                      FACETRACKD_NAMED(kGreyLevels),
                      FACETRACKD_NAMED(kLogLevels),
                      FACETRACKD_NAMED(kMostTaps),
                      FACETRACKD_NAMED(kPlainWeight),
                      FACETRACKD_NAMED(kShadingSize),
                      FACETRACKD_NAMED(kEdgeSize),
                      FACETRACKD_NAMED(kSizeFloor),
                      FACETRACKD_NAMED(kDoublingSquaredDistance),
                      FACETRACKD_NAMED(kSmallerProbe),
                      FACETRACKD_NAMED(kLargerProbe),
                      {"kBarredWords", sizeof(WindowSet) / sizeof(cl_uint)},
                      {"kTablesBytes", sizeof(Tables)},
                      {"kPackedSearchBytes", sizeof(PackedSearch)},
                      {"kMatchBytes", sizeof(Match)}}) +
         kernel_source({"match_cost.cl", "match.cl"});
#undef FACETRACKD_NAMED
}

/// Adds a search to the last launch, or to a new one. Returns its frame's place there.
int join_launch(std::vector<Launch>& launches, cl_mem frame) {
  Launch& launch = launches.back();
  auto* const place = std::ranges::find_if(
      launch.frames, [&](cl_mem named) { return named == frame || named == nullptr; });
  if (place == launch.frames.end()) {
    launches.push_back({launch.first + launch.count, 1, {frame}});
    return 0;
  }
  *place = frame;
  ++launch.count;
  return static_cast<int>(place - launch.frames.begin());
}

class DeviceMatcher final : public Matcher {
 public:
  explicit DeviceMatcher(Compiler& compiler)
      : context_(compiler.context()),
        queue_(context_),
        kernel_(context_, compiler.build(matcher_source()), "match_faces"),
        tables_(context_, std::vector{matching::tables()}) {}

  std::span<const Match> match_in_place(std::span<const Search> searches) override {
    if (searches.empty()) {
      return {};
    }
    std::vector<Launch> launches(1);
    const std::size_t room = std::bit_ceil(std::max<std::size_t>(searches.size(), 64));
    auto* const packed = packed_.reserve<PackedSearch>(context_, queue_, room);
    auto* const found = found_.reserve<Match>(context_, queue_, room);
    PackedSearch* next = packed;
    for (const Search& search : searches) {
      *next++ = {join_launch(launches, luma_of(*search.frame)),
                 search.frame->size(),
                 search.start,
                 search.radius,
                 search.features == Features::kGrey,
                 search.illumination == Illumination::kFit,
                 search.illumination == Illumination::kModes,
                 search.refines_size,
                 search.relighting,
                 search.barred,
                 search.target_or_blank()};
    }
    searches_.reserve(context_, room * sizeof(PackedSearch));
    matches_.reserve(context_, room * sizeof(Match));
    queue_.start_writing(searches_, packed, searches.size() * sizeof(PackedSearch));
    for (const Launch& launch : launches) {
      std::apply(
          [&](auto... frames) {
            kernel_.launch(queue_, launch.count, searches_, launch.first, tables_, matches_,
                           frames...);
          },
          launch.frames);
    }
    queue_.read(found, matches_, searches.size() * sizeof(Match));
    return {found, searches.size()};
  }

 private:
  const Context& context_;
  Queue queue_;
  Kernel kernel_;
  Buffer tables_;
  Buffer searches_;
  Buffer matches_;
  PinnedMemory packed_;
  PinnedMemory found_;
};

}  // namespace

std::unique_ptr<Matcher> make_matcher(Compiler& compiler) {
  return std::make_unique<DeviceMatcher>(compiler);
}

}  // namespace facetrackd::opencl
