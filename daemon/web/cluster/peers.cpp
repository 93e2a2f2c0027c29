#include "daemon/web/cluster/peers.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "daemon/video/sources/url.h"

namespace facetrackd::web {
namespace {

/// Of all answers that one request is still receiving.
constexpr std::size_t kMostPendingMebibytes = 128;

std::string pod_url(const ClusterPod& pod, const PodRequest& request) {
  std::string url = fmt::format("http://{}{}{}", pod.address, kPodRoutes, pod.name);
  for (const std::string& part : split(request.route, '/')) {
    // The pod would get another route than this one has checked: libcurl resolves dots, and `split`
    // drops a last slash.
    if (part == "." || part == ".." || request.route.ends_with('/')) {
      throw Refusal(404, "there is no such route; /openapi.yaml lists them");
    }
    url += '/' + percent_encode(part);
  }
  char separator = '?';
  for (const auto& [name, value] : request.parameters) {
    url += fmt::format("{}{}={}", std::exchange(separator, '&'), percent_encode(name),
                       percent_encode(value));
  }
  return url;
}

/// These say nothing of what was asked: the tokens differ, or another pod has the address now.
bool is_turned_away(long status) {
  return status == 401 || status == 421 || status == 429;
}

}  // namespace

std::string missing_pods_json(const MissingPods& missing) {
  Json json = Json::array();
  for (const auto& [pod, cause] : missing) {
    json.push_back({{"pod", pod}, {"cause", cause}});
  }
  return text_of(json);
}

Reply with_missing_pods(Reply reply, const MissingPods& missing) {
  reply.body.insert(reply.body.rfind('}'), R"(,"missing_pods":)" + missing_pods_json(missing));
  return reply;
}

std::string error_in(const HttpTransfer& transfer) {
  constexpr std::size_t kLongest = 1000;
  const Json json = Json::parse(transfer.bytes.substr(0, kLongest), nullptr, false);
  const std::string text = fmt::format("it answers {}", transfer.status());
  return json.contains("error") && json["error"].is_string()
             ? fmt::format("{}: {}", text, json["error"].get<std::string>())
             : text;
}

Peers::Peers(std::vector<ClusterPod> pods, Credential credential, std::function<bool()> is_wanted)
    : pods_(std::move(pods)),
      credential_(std::move(credential)),
      is_wanted_(std::move(is_wanted)) {}

std::vector<std::string> Peers::answering() const {
  std::vector<std::string> names;
  for (const ClusterPod& pod : pods_) {
    if (!pod.left_at && !missing_.contains(pod.name)) {
      names.push_back(pod.name);
    }
  }
  return names;
}

void Peers::miss_former_pods(std::optional<std::int64_t> since_milliseconds) {
  const std::chrono::milliseconds since(since_milliseconds.value_or(0));
  for (const ClusterPod& pod : pods_) {
    // `left_at` is rounded down.
    if (pod.left_at && since < pod.left_at->time_since_epoch() + std::chrono::seconds(1)) {
      note_failure(pod.name, fmt::format("it left the cluster at {:%FT%TZ}",
                                         fmt::gmtime(pod.left_at->time_since_epoch().count())));
    }
  }
}

void Peers::note_failure(const std::string& pod, std::string cause) {
  missing_[pod] = std::move(cause);
}

void Peers::start(const std::string& pod, const PodRequest& request) {
  const auto found = std::ranges::find(pods_, pod, &ClusterPod::name);
  if (found == pods_.end() || found->address.empty()) {
    note_failure(pod, "it has no outputs.http");
    return;
  }
  // Every pod accepts this Host, whatever name its address has.
  HttpRequest whole{.method = request.method,
                    .url = pod_url(*found, request),
                    .headers = {"Host: localhost", credential_()},
                    .is_within_cluster = true};
  for (const auto& [name, value] : request.headers) {
    whole.headers.push_back(fmt::format("{}: {}", name, value));
  }
  pending_.push_back({{pod, transfers_.start(whole)}, request.is_stream, request.time_limit});
}

std::optional<PodAnswer> Peers::take_arrived() {
  std::size_t bytes = 0;
  for (auto pending = pending_.begin(); pending != pending_.end();) {
    const HttpTransfer& transfer = *pending->answer.transfer;
    const bool is_streaming =
        pending->is_stream && transfer.status() / 100 == 2 && !transfer.bytes.empty();
    std::string cause;
    if (is_streaming || (transfer.is_done && transfer.error.empty())) {
      if (!is_turned_away(transfer.status())) {
        PodAnswer answer = std::move(pending->answer);
        pending_.erase(pending);
        return answer;
      }
      cause = error_in(transfer);
    } else if (transfer.is_done) {
      cause = transfer.error;
    } else if (std::chrono::steady_clock::now() - pending->started > pending->time_limit) {
      cause = fmt::format("silent for {} s", pending->time_limit.count());
    } else if (bytes + transfer.bytes.size() > kMostPendingMebibytes << 20) {
      cause = fmt::format("the answers pass the limit of {} MiB", kMostPendingMebibytes);
    }
    if (cause.empty()) {
      bytes += transfer.bytes.size();
      ++pending;
    } else {
      note_failure(pending->answer.pod, cause);
      pending = pending_.erase(pending);
    }
  }
  return std::nullopt;
}

std::optional<PodAnswer> Peers::next() {
  // Reading the last answer took time, in which the others may have come.
  transfers_.advance({});
  std::optional<PodAnswer> answer;
  while (!(answer = take_arrived()) && !pending_.empty()) {
    wait();
  }
  return answer;
}

void Peers::wait() {
  if (!is_wanted_()) {
    throw Refusal(503, "the connection has ended");
  }
  transfers_.advance(std::chrono::milliseconds(100));
}

void Peers::read_answers(const Reader& read) {
  while (const std::optional<PodAnswer> answer = next()) {
    if (answer->transfer->status() != 200) {
      note_failure(answer->pod, error_in(*answer->transfer));
      continue;
    }
    try {
      read(answer->pod, answer->transfer->bytes);
    } catch (const std::exception&) {
      note_failure(answer->pod, "its answer is not understood");
    }
  }
}

void Peers::ask_all(const PodRequest& request, const Reader& read) {
  for (const std::string& pod : answering()) {
    start(pod, request);
  }
  read_answers(read);
}

}  // namespace facetrackd::web
