// The counts in the histories of all pods.
#pragma once

#include "daemon/outputs/history/reading/count_source.h"
#include "daemon/web/cluster/peers.h"

namespace facetrackd::web {

/// The sum over the pods that answer. One that has failed is not asked again.
class MergedCounts final : public history::CountSource {
 public:
  /// Of all cameras, if `camera` is empty.
  MergedCounts(std::shared_ptr<Peers> peers, std::string camera)
      : peers_(std::move(peers)), camera_(std::move(camera)) {}

  history::Outline outline() override;
  history::Tally tally(std::span<const history::Millis> edges) override;
  std::size_t most_periods() const override;

 private:
  const std::shared_ptr<Peers> peers_;
  const std::string camera_;
};

// What one pod answers to those two. They throw as a CountSource does, or Refusal.
Reply outline_reply(history::CountSource& counts);
Reply tally_reply(history::CountSource& counts, const Request& request);

}  // namespace facetrackd::web
