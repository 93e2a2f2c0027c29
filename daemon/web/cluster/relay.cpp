#include "daemon/web/cluster/relay.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "config/names.h"

namespace facetrackd::web {
namespace {

constexpr const char* kPrivacyHeader = "x-privacy";
/// The owner itself waits 3 s for a camera's first picture, and a deletion waits for the disk.
constexpr std::chrono::seconds kSlowAnswer{5};

std::string privacy_word(const PrivacyPolicy& privacy, const std::string& camera) {
  const PrivacyPolicy::Rule rule = privacy.rule_for(camera);
  return fmt::format("{}-{}", name_of(kPicturesNames, rule.views),
                     rule.hidden ? rule.hidden->digest() : "");
}

/// It takes from the pod only as fast as the client takes from here.
Stream relayed_stream(std::shared_ptr<Peers> peers, std::shared_ptr<HttpTransfer> transfer) {
  return [peers = std::move(peers), transfer = std::move(transfer),
          heard_at = std::chrono::steady_clock::now()]() mutable -> std::optional<std::string> {
    if (transfer->bytes.empty() && !transfer->is_done) {
      peers->wait();
    }
    const auto now = std::chrono::steady_clock::now();
    if (!transfer->bytes.empty()) {
      heard_at = now;
    } else if (transfer->is_done || now - heard_at > kSlowAnswer) {
      return std::nullopt;
    }
    return std::exchange(transfer->bytes, {});
  };
}

Reply relayed(const std::shared_ptr<Peers>& peers, PodAnswer answer) {
  HttpTransfer& transfer = *answer.transfer;
  Reply reply{.status = static_cast<int>(transfer.status()),
              .type = transfer.header("Content-Type")};
  for (const char* name : {"Accept-Ranges", "Content-Range", "Retry-After", "X-Accel-Buffering"}) {
    if (std::string value = transfer.header(name); !value.empty()) {
      reply.headers[name] = std::move(value);
    }
  }
  if (transfer.is_done && transfer.error.empty()) {
    reply.body = std::move(transfer.bytes);
  } else {
    reply.stream_size =
        number_within<std::uint64_t>(transfer.header("Content-Length"), 0, INT64_MAX);
    reply.stream = relayed_stream(peers, std::move(answer.transfer));
  }
  return reply;
}

Reply refusal_naming(const MissingPods& missing, int status, std::string error) {
  const char* separator = "; no answer from ";
  for (const auto& [pod, cause] : missing) {
    error += std::exchange(separator, ", ") + pod;
  }
  return with_missing_pods(Refusal(status, error).reply(), missing);
}

/// Asking again may help while a live pod is silent.
Reply found_nowhere(Peers& peers) {
  const int status = peers.missing().empty() ? 404 : 503;
  peers.miss_former_pods(std::nullopt);
  return refusal_naming(peers.missing(), status, "no pod that answers has it, or no longer");
}

}  // namespace

Reply ask_owner(const std::shared_ptr<Peers>& peers, const std::string& owner,
                const std::shared_ptr<const PrivacyPolicy>& privacy, const std::string& camera,
                const std::string& route, const Request& request) {
  const bool is_video = route.ends_with(".mjpeg");
  const bool is_view = is_video || route.ends_with(".jpg");
  const std::string rule = privacy_word(*privacy, camera);
  if (is_view && privacy->views_of(camera) == Pictures::kNone) {
    throw Refusal(403, "this camera's privacy.pictures is none");
  }
  peers->start(owner, {.route = route,
                       .parameters = request.parameters,
                       .headers = is_view ? Fields{{kPrivacyHeader, rule}} : Fields(),
                       .time_limit = is_view ? kSlowAnswer : kQuickAnswer,
                       .is_stream = is_video});
  std::optional<PodAnswer> answer = peers->next();
  if (!answer) {
    return refusal_naming(peers->missing(), 503, "this camera's pod is silent");
  }
  Reply reply = relayed(peers, *std::move(answer));
  if (reply.stream) {
    reply.stream = [=, video = std::move(reply.stream)] {
      const std::optional<std::string> bytes = video();
      return privacy_word(*privacy, camera) == rule ? bytes : std::nullopt;
    };
  }
  return reply;
}

void check_same_privacy(const PrivacyPolicy& privacy, const std::string& camera,
                        const Request& request) {
  if (request.headers.contains(kPrivacyHeader) &&
      request.header(kPrivacyHeader) != privacy_word(privacy, camera)) {
    throw Refusal(503, "the pods do not have the same privacy settings for this camera yet", 1);
  }
}

Reply find_stored(const std::shared_ptr<Peers>& peers, const std::string& likeliest,
                  const std::string& route, const Request& request) {
  PodRequest asked{.route = route, .is_stream = route.ends_with(".mp4")};
  if (request.headers.contains("range")) {
    asked.headers["Range"] = request.header("range");
  }
  for (const bool is_first_round : {true, false}) {
    for (const std::string& pod : peers->answering()) {
      if ((pod == likeliest) == is_first_round) {
        peers->start(pod, asked);
      }
    }
    while (std::optional<PodAnswer> answer = peers->next()) {
      if (const long status = answer->transfer->status(); status >= 500) {
        peers->note_failure(answer->pod, error_in(*answer->transfer));
      } else if (status != 404) {
        peers->abandon_others();
        return relayed(peers, *std::move(answer));
      }
    }
  }
  return found_nowhere(*peers);
}

Reply delete_everywhere(const std::shared_ptr<Peers>& peers, const std::string& route) {
  for (const std::string& pod : peers->answering()) {
    peers->start(pod, {.route = route, .method = "DELETE", .time_limit = kSlowAnswer});
  }
  std::optional<Reply> reply;
  while (std::optional<PodAnswer> answer = peers->next()) {
    const long status = answer->transfer->status();
    if (status == 409 || (status == 200 && !reply)) {
      reply = relayed(peers, *std::move(answer));
    } else if (status != 200 && status != 404) {
      peers->note_failure(answer->pod, error_in(*answer->transfer));
    }
  }
  return reply ? with_missing_pods(*reply, peers->missing()) : found_nowhere(*peers);
}

}  // namespace facetrackd::web
