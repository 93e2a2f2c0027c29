#include "tracking/tracks/track_batch.h"

#include <map>

namespace facetrackd {
namespace {

struct CheckBatch {
  std::vector<Check> checks;
  std::vector<Detections> found;
  std::span<const Detections> unread;
};

}  // namespace

std::vector<TrackUpdate> track_batch(std::span<const TrackerStep> steps, Matcher& matcher) {
  // Kept, so that a steady load does not grow it anew for each batch.
  thread_local std::vector<Search> searches;
  searches.clear();
  for (const auto& [tracker, input] : steps) {
    tracker->plan_searches(input, searches);
  }

  std::span<const Match> unread = matcher.match_in_place(searches);
  std::map<const Detector*, CheckBatch> batches;
  for (const auto& [tracker, input] : steps) {
    tracker->plan_checks(unread, batches[tracker->checker()].checks);
  }
  for (auto& [checker, batch] : batches) {
    if (!batch.checks.empty()) {
      batch.found = checker->check(batch.checks);
      batch.unread = batch.found;
    }
  }

  searches.clear();
  for (const auto& [tracker, input] : steps) {
    tracker->plan_looks(batches[tracker->checker()].unread, searches);
  }

  unread = matcher.match_in_place(searches);
  std::vector<TrackUpdate> updates;
  updates.reserve(steps.size());
  for (const auto& [tracker, input] : steps) {
    updates.push_back(tracker->apply(unread));
  }
  return updates;
}

}  // namespace facetrackd
