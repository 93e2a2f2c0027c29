// A heavy header, for sources only.
#pragma once

#include <deque>

#include "base/json.h"
#include "daemon/outputs/history/reading/stored_tracks.h"
#include "daemon/web/cluster/peers.h"

namespace facetrackd::web {

/// The stored tracks of all pods that answer, the newest first. Each gains its `pod`.
class MergedTracks {
 public:
  /// Throws std::invalid_argument for a bad `after`.
  MergedTracks(std::shared_ptr<Peers> peers, history::TrackQuestion question);

  /// Up to the question's limit. Only a page after the first may be short without being the last.
  Json next_page();
  /// The `after` that goes on from here; empty at the end.
  std::string next() const;
  /// Of the last track that was given out.
  history::Millis last_start() const { return last_position_.first; }

 private:
  /// What has been fetched from one pod, and not given out yet.
  struct Queue {
    std::deque<std::pair<history::TrackPosition, Json>> tracks;
    std::string after;
    bool has_more = true;
  };

  void refill();

  const std::shared_ptr<Peers> peers_;
  const history::TrackQuestion question_;
  std::map<std::string, Queue> queues_;
  history::TrackPosition last_position_;
  std::string last_pod_;
};

}  // namespace facetrackd::web
