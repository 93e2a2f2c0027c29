#include "daemon/web/cluster/merged_history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "daemon/web/cluster/merged_counts.h"
#include "daemon/web/cluster/merged_tracks.h"
#include "daemon/web/routes/history_formats.h"

namespace facetrackd::web {
namespace {

/// A table names the missing pods in a header. If another fails once that has gone, the table
/// breaks off, in a way that clients notice.
Reply naming_missing_pods(Reply reply, const std::shared_ptr<Peers>& peers) {
  if (!reply.stream) {
    return with_missing_pods(std::move(reply), peers->missing());
  }
  std::vector<std::string> names;
  for (const auto& [pod, cause] : peers->missing()) {
    names.push_back(pod);
  }
  if (!names.empty()) {
    reply.headers["X-Missing-Pods"] = fmt::to_string(fmt::join(names, ", "));
  }
  reply.is_chunked = true;
  reply.stream = [peers, named = names.size(), rows = std::move(reply.stream)] {
    std::optional<std::string> text = rows();
    if (peers->missing().size() > named) {
      spdlog::warn("http: a table breaks off, since a pod has stopped answering: {}",
                   missing_pods_json(peers->missing()));
      throw Refusal(503, "a pod has stopped answering");
    }
    return text;
  };
  return reply;
}

}  // namespace

Reply merged_counts_reply(const std::shared_ptr<Peers>& peers,
                          const std::vector<CameraSettings>& cameras, const Request& request) {
  const history::Question question = question_in(request);
  peers->miss_former_pods(history::TimeRange(question).from);
  return naming_missing_pods(
      counts_reply(std::make_shared<MergedCounts>(peers, question.camera), cameras, request),
      peers);
}

Reply merged_tracks_reply(const std::shared_ptr<Peers>& peers, const Request& request) {
  const history::TrackQuestion question = track_question_in(request);
  const history::TimeRange range(question);
  const auto tracks = std::make_shared<MergedTracks>(peers, question);
  const auto next_page = [tracks] {
    const Json page = tracks->next_page();
    return TrackJsonPage{page, tracks->next()};
  };
  Reply reply = tracks_reply(next_page, request);
  // A page of recent tracks lacks nothing of a pod that left before them.
  const bool reaches_range_start = reply.stream || tracks->next().empty();
  peers->miss_former_pods(reaches_range_start ? range.from : tracks->last_start());
  return naming_missing_pods(std::move(reply), peers);
}

}  // namespace facetrackd::web
