#include "daemon/web/cluster/merged_tracks.h"

#include <fmt/format.h>

#include <algorithm>

namespace facetrackd::web {

// Tracks are ordered by their position in their own history, and then by their pod's name.
MergedTracks::MergedTracks(std::shared_ptr<Peers> peers, history::TrackQuestion question)
    : peers_(std::move(peers)), question_(std::move(question)) {
  const std::string& after = question_.after;
  const std::size_t dot = std::min(after.find('.'), after.size());
  for (const std::string& pod : peers_->answering()) {
    Queue& queue = queues_[pod];
    if (!after.empty()) {
      auto [started, row] = history::track_position_in(after.substr(0, dot));
      row += '.' + pod < after.substr(dot) && row < INT64_MAX ? 1 : 0;
      queue.after = history::text_of_position({started, row});
    }
  }
}

void MergedTracks::refill() {
  for (auto& [pod, queue] : queues_) {
    if (queue.tracks.empty() && std::exchange(queue.has_more, false)) {
      peers_->start(pod, {"history/positioned_tracks",
                          {{"camera", question_.camera},
                           {"zone", question_.zone},
                           {"from", question_.from},
                           {"to", question_.to},
                           {"timezone", question_.timezone},
                           {"after", queue.after},
                           {"limit", std::to_string(question_.limit)}}});
    }
  }
  peers_->read_answers([&](const std::string& pod, const std::string& body) {
    Json page = Json::parse(body);
    Queue queue{.has_more = !page.at("next").is_null()};
    queue.after = queue.has_more ? page.at("next") : "";
    for (Json& track : page.at("tracks")) {
      const history::TrackPosition position = history::track_position_in(track.at("position"));
      track.erase("position");
      track["pod"] = pod;
      queue.tracks.emplace_back(position, std::move(track));
    }
    queues_[pod] = std::move(queue);
  });
}

Json MergedTracks::next_page() {
  refill();
  Json page = Json::array();
  while (std::ssize(page) < question_.limit) {
    Queue* newest = nullptr;
    for (auto& [pod, queue] : queues_) {
      if (queue.tracks.empty() && queue.has_more) {
        return page;  // its next track may be the newest
      }
      if (!queue.tracks.empty() &&
          (newest == nullptr || queue.tracks.front().first >= newest->tracks.front().first)) {
        newest = &queue;
      }
    }
    if (newest == nullptr) {
      break;
    }
    auto& [position, track] = newest->tracks.front();
    last_position_ = position;
    last_pod_ = track["pod"];
    page.push_back(std::move(track));
    newest->tracks.pop_front();
  }
  return page;
}

std::string MergedTracks::next() const {
  const bool has_more = std::ranges::any_of(queues_, [](const auto& named) {
    return named.second.has_more || !named.second.tracks.empty();
  });
  return has_more ? fmt::format("{}.{}", history::text_of_position(last_position_), last_pod_) : "";
}

}  // namespace facetrackd::web
