#include "detection/cascade/simd/tile_scan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <type_traits>
#include <utility>

#include "base/simd/scratch.h"
#include "base/simd/targets.h"
#include "detection/cascade/cascade_window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "detection/cascade/simd/tile_scan.cpp"
#include <hwy/foreach_target.h>

#include "detection/cascade/simd/haar_stage-inl.h"
#include "detection/cascade/simd/lbp_stage-inl.h"
#include "detection/cascade/simd/patch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {
namespace {

/// Copying this many table entries into a patch costs what one decision's wasted lanes do.
constexpr int entries_per_decision(FeatureKind kind) {
  return kind == FeatureKind::kHaar ? 6 : 10;
}

/// A larger patch would not stay in the cache.
constexpr int kMaxPatchEntries = 4096;

/// A vector of neighbours in one row.
struct Run {
  WindowIndex first = 0;
  LaneBits alive = 0;
};

struct ScanScratch {
  std::vector<Run> runs;
  Scratch<Run> sparse_runs;
  /// For each stage, the lone windows that wait for it. After the last come the hits.
  std::vector<std::vector<WindowIndex>> queues;
  Scratch<std::uint16_t> patch;
};

/// OpenCV skips the window after one that it visits and that fails the first stage. So in a run of
/// failures every other one causes a skip. The bit past the last lane is for the next vector.
constexpr std::uint64_t skipped_windows(std::uint64_t failed, bool first_is_skipped) {
  constexpr std::uint64_t kEven = 0x5555555555555555;
  const std::uint64_t first = first_is_skipped ? 1 : 0;
  failed &= ~first;
  const std::uint64_t even_starts = failed & ~(failed << 1) & kEven;
  const std::uint64_t odd_runs = failed & (failed + even_starts);  // the carry clears the others
  return ((failed & (odd_runs ^ kEven)) << 1) | first;
}

template <FeatureKind kKind>
class TileScanner {
 public:
  TileScanner(const ScanModel& model, const Tile& tile, ScanScratch& scratch)
      : model_(model),
        tile_(tile),
        scratch_(scratch),
        stage_count_(static_cast<int>(model.plain.stages.size())),
        patch_size_{model.window.width + 1, (model.window.height + 1) * model.layouts.patch.tables},
        table_(tile.step == 1 ? tile.plain : tile.split),
        row_pitch_(model.layouts.plain.offset(0, tile.step)),
        in_place_(*model.cascade, tile.step == 1 ? model.plain : model.split),
        in_patch_(*model.cascade, model.patch) {}

  const std::vector<WindowIndex>& scan(RowSkips& skips, int first_wanted_column) {
    scratch_.queues.resize(std::max<std::size_t>(scratch_.queues.size(), stage_count_ + 1));
    for (std::vector<WindowIndex>& queue : scratch_.queues) {
      queue.clear();
    }
    // The unwanted windows go through the first stage too, since it gives the skips.
    run_first_stage(skips);
    if (first_wanted_column > 0) {
      for (Run& run : scratch_.runs) {
        run.alive &= ~first_lanes(std::max(0, first_wanted_column - run.first % kTileColumns));
      }
    }
    for (int stage = 1; stage < stage_count_; ++stage) {
      queue_sparse_runs(stage, most_to_move(stage));
      judge_runs(stage);
    }
    queue_sparse_runs(stage_count_, kLanes);
    for (int stage = 1; stage < stage_count_; ++stage) {
      for (std::span<const WindowIndex> waiting = scratch_.queues[stage]; !waiting.empty();) {
        const std::size_t count = std::min<std::size_t>(waiting.size(), kLanes);
        judge_patch(stage, waiting.first(count));
        waiting = waiting.subspan(count);
      }
    }
    return scratch_.queues[stage_count_];
  }

 private:
  static constexpr bool kHaar = kKind == FeatureKind::kHaar;

  template <int kUnit>
  using Runner = std::conditional_t<kHaar, HaarRunner<kUnit>, LbpRunner<kUnit>>;

  /// The most runs that are judged at once.
  static constexpr std::size_t kBatch = kHaar ? 2 : kLbpBatch;

  /// With no more survivors than this, a vector is better broken up before the stage.
  int most_to_move(int stage) const {
    const auto entries = static_cast<int>(patch_size_.area());
    if (entries > kMaxPatchEntries) {
      return 0;
    }
    const int decisions = model_.plain.stages[stage].decision_count;
    return std::min(kLanes / 2, decisions * entries_per_decision(kKind) * kLanes / entries);
  }

  LaneBits not_flat(WindowIndex first) const {
    if constexpr (kHaar) {
      const F32 limit = hn::Set(kF32, model_.flat_normaliser);
      const float* const normalisers = tile_.normalisers + first;
      return bits_of(kF32, hn::Load(kF32, normalisers) < limit) |
             bits_of(kF32, hn::Load(kF32, normalisers + kWideLanes) < limit) << kWideLanes;
    }
    return first_lanes(kLanes);
  }

  void run_first_stage(RowSkips& skips) {
    std::vector<Run>& runs = scratch_.runs;
    runs.resize(tile_.grid.height * divide_up(tile_.grid.width, kLanes));
    std::size_t count = 0;
    for (int row = 0; row < tile_.grid.height; ++row) {
      for (int column = 0; column < tile_.grid.width; column += kLanes) {
        const WindowIndex first = row * kTileColumns + column;
        runs[count] = {first, not_flat(first) & first_lanes(tile_.grid.width - column)};
        count += runs[count].alive != 0 ? 1 : 0;
      }
    }
    runs.resize(count);

    const RowSkips from_left = std::exchange(skips, {});
    WindowIndex skipped_next = -1;
    judge_runs(0, [&](Run run, LaneBits passed) HWY_ATTR {
      const int row = run.first / kTileColumns;
      const int column = run.first % kTileColumns;
      const std::uint64_t skipped = skipped_windows(
          run.alive & ~passed, column == 0 ? from_left[row] : run.first == skipped_next);
      const bool spills = skipped >> kLanes != 0;
      skipped_next = spills ? run.first + kLanes : -1;
      if (column + kLanes == kTileColumns) {
        skips[row] = spills;
      }
      return passed & ~static_cast<LaneBits>(skipped);
    });
  }

  /// Neighbours as the runner takes them. For LBP that is only their first entry.
  HWY_INLINE auto windows_of(Run run) const {
    const std::uint16_t* const origin =
        table_ + run.first / kTileColumns * row_pitch_ + run.first % kTileColumns;
    if constexpr (kHaar) {
      return Windows{origin, load_normalisers(tile_.normalisers + run.first)};
    } else {
      return origin;
    }
  }

  void judge_runs(int stage) {
    judge_runs(stage, [](Run /*run*/, LaneBits passed) { return passed; });
  }

  /// `survivors` sees the runs in order, each with the windows that passed, and has the last word.
  template <typename Survivors>
  HWY_NOINLINE void judge_runs(int stage, Survivors survivors) {
    const std::span<Run> runs = scratch_.runs;
    for (std::size_t first = 0; first < runs.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, runs.size() - first);
      const auto& verdicts = run_in_place(stage, runs.subspan(first, count));
      for (std::size_t index = 0; index < count; ++index) {
        Run& run = runs[first + index];
        const auto window_of = [start = run.first](int lane) { return start + lane; };
        run.alive = survivors(run, settle(stage, verdicts[index], run.alive, window_of));
      }
    }
  }

  /// The verdicts on up to kBatch runs.
  HWY_INLINE decltype(auto) run_in_place(int stage, std::span<const Run> runs) {
    if constexpr (kHaar) {
      return in_place_.run(stage, std::array{windows_of(runs.front()), windows_of(runs.back())});
    } else {
      for (std::size_t index = 0; index < runs.size(); ++index) {
        origins_[index] = windows_of(runs[index]);
      }
      return in_place_.run(stage, std::span(origins_).first(runs.size()));
    }
  }

  /// Drops the runs with at most `most` survivors, which then wait for `stage` on their own.
  void queue_sparse_runs(int stage, int most) {
    std::vector<Run>& runs = scratch_.runs;
    // Both lists take every run, since a branch here could not be predicted.
    Run* const sparse = scratch_.sparse_runs.take(runs.size());
    std::size_t kept = 0;
    std::size_t dropped = 0;
    for (const Run run : runs) {
      const int survivors = std::popcount(run.alive);
      runs[kept] = sparse[dropped] = run;
      kept += static_cast<std::size_t>(survivors > most);
      dropped += static_cast<std::size_t>((survivors <= most) & (survivors > 0));
    }
    runs.resize(kept);
    std::vector<WindowIndex>& queue = scratch_.queues[stage];
    for (const Run run : std::span(sparse, dropped)) {
      for (LaneBits lanes = run.alive; lanes != 0; lanes &= lanes - 1) {
        queue.push_back(run.first + std::countr_zero(lanes));
      }
    }
  }

  auto make_patch(std::span<const WindowIndex> members) {
    PatchOrigins origins;
    std::array<float, kLanes> normalisers{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const WindowIndex window = members[std::min(lane, members.size() - 1)];
      origins[lane % kGroupLanes][lane / kGroupLanes] =
          window / kTileColumns * row_pitch_ + window % kTileColumns * tile_.step;
      if constexpr (kHaar) {
        normalisers[lane] = tile_.normalisers[window];
      }
    }
    std::uint16_t* const patch = scratch_.patch.take((patch_size_.area() + kGroupLanes) * kLanes);
    fill_patch(tile_.plain, model_.layouts.plain.pitch, origins, patch_size_, patch);
    if constexpr (kHaar) {
      return Windows{patch, load_normalisers(normalisers.data())};
    } else {
      return static_cast<const std::uint16_t*>(patch);
    }
  }

  /// Takes lone windows through the stages from `stage`, until they are better off in a new patch.
  HWY_NOINLINE void judge_patch(int stage, std::span<const WindowIndex> members) {
    const std::array windows{make_patch(members)};
    const auto window_of = [members](int lane) { return members[lane]; };
    LaneBits alive = first_lanes(static_cast<int>(members.size()));
    do {
      alive = settle(stage, in_patch_.run(stage, windows)[0], alive, window_of);
      ++stage;
    } while (alive != 0 && stage < stage_count_ && !should_regroup(stage, alive));
    for (; alive != 0; alive &= alive - 1) {
      scratch_.queues[stage].push_back(members[std::countr_zero(alive)]);
    }
  }

  bool should_regroup(int stage, LaneBits alive) const {
    return std::popcount(alive) <= most_to_move(stage) && has_company(stage);
  }

  /// False when a new patch would hold only the same windows again.
  bool has_company(int stage) const {
    return !scratch_.queues[stage].empty() || scratch_.queues[stage - 1].size() > kLanes;
  }

  /// The lanes that are alive and pass.
  template <typename WindowOf>
  HWY_INLINE LaneBits settle(int stage, Verdict verdict, LaneBits alive, WindowOf window_of) const {
    LaneBits passed = verdict.passed & alive;
    for (LaneBits lanes = verdict.doubtful & alive; HWY_UNLIKELY(lanes != 0); lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      if (!passes_exactly(stage, window_of(lane))) {
        passed &= ~(LaneBits{1} << lane);
      }
    }
    return passed;
  }

  /// So rare that the reference can decide.
  HWY_NOINLINE bool passes_exactly(int stage, WindowIndex window) const {
    const Cascade& cascade = *model_.cascade;
    const GreyView pixels{
        &tile_.pixels.at(window % kTileColumns * tile_.step, window / kTileColumns * tile_.step),
        model_.window, tile_.pixels.stride};
    const Integrals integrals = integrals_for(cascade, pixels);
    return CascadeWindow(cascade, integrals, 0, 0, model_.min_contrast)
        .passes(cascade.stages[stage]);
  }

  const ScanModel& model_;
  const Tile& tile_;
  ScanScratch& scratch_;
  int stage_count_;
  Size patch_size_;
  const std::uint16_t* table_;  ///< in which neighbouring windows are neighbouring entries
  int row_pitch_;               ///< between rows of windows, in either table
  std::array<const std::uint16_t*, kBatch> origins_{};
  Runner<1> in_place_;
  Runner<kLanes> in_patch_;
};

const std::vector<WindowIndex>& find_hits(const ScanModel& model, const Tile& tile, RowSkips& skips,
                                          int first_wanted_column) {
  thread_local ScanScratch scratch;
  return model.cascade->kind == FeatureKind::kHaar
             ? TileScanner<FeatureKind::kHaar>(model, tile, scratch)
                   .scan(skips, first_wanted_column)
             : TileScanner<FeatureKind::kLbp>(model, tile, scratch)
                   .scan(skips, first_wanted_column);
}

}  // namespace
}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facetrackd::cpu {

HWY_EXPORT(find_hits);

const std::vector<WindowIndex>& scan_tile(const ScanModel& model, const Tile& tile, RowSkips& skips,
                                          int first_wanted_column) {
  return HWY_DYNAMIC_DISPATCH(find_hits)(model, tile, skips, first_wanted_column);
}

}  // namespace facetrackd::cpu
#endif
