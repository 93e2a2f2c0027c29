#include "daemon/web/cluster/merged_events.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "daemon/outputs/history/reading/calendar.h"
#include "daemon/web/routes/event_stream.h"

namespace facetrackd::web {
namespace {

/// Reads each pod's `EventStream::lines_for`. An id of this stream is the time at which the client
/// first came, and its position in each pod's events: `TIME,POD:POSITION,...`.
class MergedEvents {
 public:
  MergedEvents(std::shared_ptr<Peers> peers, std::function<std::vector<ClusterPod>()> pods,
               const Request& request)
      : peers_(std::move(peers)), pods_(std::move(pods)) {
    const EventStream::Question question(request);
    for (const char* name : {"cameras", "event_types"}) {
      filter_[name] = request.parameter(name);
    }
    if (question.last_id.empty()) {
      recent_ = question.recent;
    } else {
      resume_after(question.last_id);
    }
  }

  /// Waits a moment for more.
  std::string read() {
    if (Clock::now() >= next_check_) {
      next_check_ = Clock::now() + kCheckInterval;
      follow_pods();
    }
    peers_->wait();
    while (std::optional<PodAnswer> answer = peers_->take_arrived()) {
      accept(*std::move(answer));
    }
    for (auto& [pod, feed] : feeds_) {
      receive(pod, feed);
    }
    if (recent_ > 0 && std::ranges::all_of(feeds_, [](const auto& named) {
          return named.second.has_caught_up || named.second.has_failed;
        })) {
      send_backlog();
    }
    tell_missing_pods();
    if (recent_ == 0 && (std::exchange(is_id_due_, false) || Clock::now() >= next_heartbeat_)) {
      next_heartbeat_ = Clock::now() + EventStream::kHeartbeatInterval;
      text_ += fmt::format("id: {}\n\n", id());
    }
    return std::exchange(text_, {});
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::seconds kCheckInterval{1};
  /// An id for more pods is not sent with each event, but after each batch of them.
  static constexpr std::size_t kMostPodsForIdInEvent = 8;
  static constexpr std::size_t kLongestLine = 1 << 20;

  struct Feed {
    std::unique_ptr<HttpTransfer> transfer;  ///< null until the pod answers
    Clock::time_point heard_at;
    bool is_asked = false;
    bool has_caught_up = false;
    bool has_failed = false;
  };

  void resume_after(const std::string& id) {
    const std::vector<std::string> parts = split(id, ',');
    const auto since =
        number_within<history::Millis>(parts.empty() ? "" : parts[0], 0, history::kEndOfTime);
    since_ = since.value_or(0);
    text_ = since ? "" : EventStream::kGap;
    for (const std::string& part : parts) {
      if (const std::vector<std::string> pair = split(part, ':');
          pair.size() == 2 && is_name(pair[1])) {
        positions_[pair[0]] = pair[1];
      }
    }
  }

  std::string id() const {
    std::string text = std::to_string(since_);
    for (const auto& [pod, position] : positions_) {
      text += fmt::format(",{}:{}", pod, position);
    }
    return text;
  }

  /// Asks those that are new or have failed, and forgets those that have left.
  void follow_pods() {
    peers_->set_pods(pods_());
    const std::vector<ClusterPod>& pods = peers_->pods();
    const auto find = [&](const auto& named) {
      return std::ranges::find(pods, named.first, &ClusterPod::name);
    };
    const auto has_left = [&](const auto& named) {
      return find(named) == pods.end() || find(named)->left_at;
    };
    std::erase_if(feeds_, has_left);
    std::erase_if(missing_, has_left);
    // A former pod may come back with the same events.
    std::erase_if(positions_, [&](const auto& named) { return find(named) == pods.end(); });
    for (const ClusterPod& pod : pods) {
      if (!pod.left_at && !std::exchange(feeds_[pod.name].is_asked, true)) {
        PodRequest request{.route = "event_lines", .parameters = filter_, .is_stream = true};
        request.parameters["recent"] = std::to_string(recent_);
        request.parameters["since"] = std::to_string(since_);
        if (const auto position = positions_.find(pod.name); position != positions_.end()) {
          request.parameters["after"] = position->second;
        }
        peers_->forget_failure(pod.name);
        peers_->start(pod.name, request);
      }
    }
  }

  void accept(PodAnswer answer) {
    const auto feed = feeds_.find(answer.pod);
    if (answer.transfer->status() != 200) {
      peers_->note_failure(answer.pod, error_in(*answer.transfer));
    } else if (feed != feeds_.end() && !feed->second.transfer) {
      feed->second.transfer = std::move(answer.transfer);
      feed->second.heard_at = Clock::now();
      missing_.erase(answer.pod);
    }
  }

  void receive(const std::string& pod, Feed& feed) {
    if (feed.transfer) {
      std::string& bytes = feed.transfer->bytes;
      std::size_t start = 0;
      for (std::size_t end = 0; (end = bytes.find('\n', start)) != std::string::npos;
           start = end + 1) {
        take_line(pod, feed, std::string_view(bytes).substr(start, end - start));
        feed.heard_at = Clock::now();
      }
      bytes.erase(0, start);
      if (feed.transfer->is_done || bytes.size() > kLongestLine ||
          Clock::now() - feed.heard_at > kQuickAnswer + EventStream::kPositionInterval) {
        peers_->note_failure(pod, "its events have stopped");
      }
    }
    if (const auto failure = peers_->missing().find(pod); failure != peers_->missing().end()) {
      missing_[pod] = failure->second;
      feed = {.has_failed = true};
    }
  }

  void take_line(const std::string& pod, Feed& feed, std::string_view line) {
    const auto take_word = [&] {
      const std::string_view word = leading_word(line);
      line = trimmed(line.substr(word.size()));
      return word;
    };
    if (line == "gap") {
      text_ += EventStream::kGap;
      return;
    }
    positions_[pod] = take_word();
    const auto time = number_within<history::Millis>(take_word(), 0, history::kEndOfTime);
    if (!time) {
      feed.has_caught_up = true;
    } else if (recent_ > 0) {
      backlog_.emplace(*time, line);
      if (*time < since_ && ++earlier_events_ > recent_) {
        backlog_.erase(backlog_.begin());
      }
    } else if (positions_.size() <= kMostPodsForIdInEvent) {
      text_ += fmt::format("id: {}\ndata: {}\n\n", id(), line);
    } else {
      text_ += fmt::format("data: {}\n\n", line);
      is_id_due_ = true;
    }
  }

  void send_backlog() {
    for (const auto& [time, event] : std::exchange(backlog_, {})) {
      text_ += fmt::format("data: {}\n\n", event);
    }
    recent_ = 0;
  }

  void tell_missing_pods() {
    if (missing_ != told_missing_) {
      told_missing_ = missing_;
      text_ += fmt::format("event: missing_pods\ndata: {{\"missing_pods\":{}}}\n\n",
                           missing_pods_json(missing_));
    }
  }

  const std::shared_ptr<Peers> peers_;
  const std::function<std::vector<ClusterPod>()> pods_;
  Fields filter_;
  history::Millis since_ = history::time_now();
  std::map<std::string, std::string> positions_;
  std::map<std::string, Feed> feeds_;
  MissingPods missing_;  ///< unlike those of `peers_`, they stay while they are asked again
  MissingPods told_missing_;

  /// So many events from before `since_` are wanted. Until all pods have sent theirs, events wait
  /// in the backlog, and then this is 0.
  int recent_ = 0;
  int earlier_events_ = 0;
  std::multimap<history::Millis, std::string> backlog_;

  std::string text_;
  bool is_id_due_ = false;
  Clock::time_point next_check_;
  Clock::time_point next_heartbeat_;
};

}  // namespace

Reply merged_events_reply(const std::shared_ptr<Peers>& peers,
                          std::function<std::vector<ClusterPod>()> pods, const Request& request) {
  return EventStream::reply_of([events = std::make_shared<MergedEvents>(
                                    peers, std::move(pods), request)] { return events->read(); });
}

}  // namespace facetrackd::web
