#include "daemon/web/cluster/merged_counts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace facetrackd::web {
namespace {

using history::Millis;

/// Their edges take half of the room that a request has.
constexpr std::size_t kMostTalliedPeriods = 500;
/// A cold disk may have to read years of sums.
constexpr std::chrono::seconds kTallyTime{20};

/// A period's index, and its count, stays and dwell.
using SentSum = std::tuple<std::size_t, std::int64_t, std::int64_t, Millis>;
using SentSums = std::vector<std::pair<history::SeriesKey, std::vector<SentSum>>>;
using SentSight = std::vector<std::pair<std::string, std::vector<history::SeenStretch>>>;

std::vector<Millis> edges_in(const Request& request) {
  std::vector<Millis> edges;
  for (const std::string& text : split(request.parameter("edges"), ',')) {
    const auto edge =
        number_within<Millis>(text, edges.empty() ? 0 : edges.back(), history::kEndOfTime);
    if (!edge) {
      throw Refusal(400, "edges are rising times in milliseconds");
    }
    edges.push_back(*edge);
  }
  if (edges.size() < 2 || edges.size() > kMostTalliedPeriods + 1) {
    throw Refusal(400, fmt::format("edges bound 1 to {} periods", kMostTalliedPeriods));
  }
  return edges;
}

}  // namespace

Reply outline_reply(history::CountSource& counts) {
  const history::Outline outline = counts.outline();
  return {.body = text_of(
              {{"first", outline.first}, {"last", outline.last}, {"latest", outline.latest}})};
}

history::Outline MergedCounts::outline() {
  history::Outline all;
  peers_->ask_all(
      {"history/outline", {{"camera", camera_}}}, [&](const std::string&, const std::string& body) {
        const Json json = Json::parse(body);
        all.first = std::min(all.first, json.at("first").get<Millis>());
        all.last = std::max(all.last, json.at("last").get<Millis>());
        for (const auto& [key, latest] : json.at("latest").get<decltype(all.latest)>()) {
          all.latest[key] = std::max(all.latest[key], latest);
        }
      });
  return all;
}

Reply tally_reply(history::CountSource& counts, const Request& request) {
  const history::Tally tally = counts.tally(edges_in(request));
  Json json{{"sums", Json::array()}, {"sight", Json::array()}};
  for (const auto& [key, sums] : tally.sums) {
    std::vector<SentSum> sent;
    for (std::size_t period = 0; period < sums.size(); ++period) {
      if (const auto& [count, stays, dwell] = sums[period]; count + stays > 0) {
        sent.emplace_back(period, count, stays, dwell);
      }
    }
    json["sums"].push_back(Json::array({key, sent}));
  }
  for (const auto& [camera, stretches] : tally.sight) {
    json["sight"].push_back(Json::array({camera, stretches}));
  }
  return {.body = text_of(json)};
}

history::Tally MergedCounts::tally(std::span<const Millis> edges) {
  history::Tally all;
  const auto add = [&](const std::string&, const std::string& body) {
    const Json json = Json::parse(body);
    const auto sight = json.at("sight").get<SentSight>();
    for (const auto& [key, sent] : json.at("sums").get<SentSums>()) {
      std::vector<history::Sum>& sums = all.sums[key];
      sums.resize(edges.size() - 1);
      for (const auto& [period, count, stays, dwell] : sent) {
        sums.at(period) += {count, stays, dwell};
      }
    }
    for (const auto& [camera, stretches] : sight) {
      std::ranges::copy(stretches, std::back_inserter(all.sight[camera]));
    }
  };
  peers_->ask_all(
      {.route = "history/tally",
       .parameters = {{"camera", camera_}, {"edges", fmt::to_string(fmt::join(edges, ","))}},
       .time_limit = kTallyTime},
      add);
  return all;
}

std::size_t MergedCounts::most_periods() const {
  return kMostTalliedPeriods;
}

}  // namespace facetrackd::web
