#include "daemon/web/routes/event_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "daemon/outputs/history/reading/calendar.h"

namespace facetrackd::web {
namespace {

using namespace std::chrono_literals;

constexpr int kKeptEvents = 10'000;
constexpr std::size_t kBatchBytes = 64 << 10;

EventFilter filter_in(const Request& request) {
  EventFilter filter{.cameras = split(request.parameter("cameras"), ',')};
  for (const std::string& name : split(request.parameter("event_types"), ',')) {
    const std::optional<EventType> type = value_named(kEventTypeNames, name);
    if (!type) {
      throw Refusal(400, "event_types holds an unknown type");
    }
    filter.event_types.push_back(*type);
  }
  return filter;
}

}  // namespace

EventStream::Question::Question(const Request& request)
    : filter(filter_in(request)),
      recent(request.whole("recent", 0, kKeptEvents, 0)),
      last_id(request.headers.contains("last-event-id") ? request.header("last-event-id")
                                                        : request.parameter("last_event_id")) {}

Reply EventStream::reply_of(Stream stream) {
  return {.type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = std::move(stream)};
}

void EventStream::add(const Event& event) {
  Kept kept{event.type, event.camera, event.id, event_json(event), history::time_now()};
  const std::scoped_lock lock(mutex_);
  kept_.push_back(std::move(kept));
  if (kept_.size() > kKeptEvents) {
    kept_.pop_front();
  }
  ++end_;
  accepted_.notify_all();
}

Reply EventStream::stream_for(const Request& request) {
  const Question question(request);
  Reader reader{question.filter};
  const std::scoped_lock lock(mutex_);
  if (question.last_id.empty()) {
    reader.next = first_recent(question);
  } else {
    const auto last = std::ranges::find(kept_, question.last_id, &Kept::id);
    reader.has_missed_some = last == kept_.end();
    reader.next = first() + (reader.has_missed_some ? 0 : last + 1 - kept_.begin());
  }
  return reply_of([this, reader]() mutable { return read(reader); });
}

Reply EventStream::lines_for(const Request& request) {
  const Question question(request);
  Reader reader{question.filter, Asker::kPod};
  const std::scoped_lock lock(mutex_);
  if (const std::string after = request.parameter("after"); !after.empty()) {
    const auto next =
        after.starts_with(position_prefix_)
            ? number_within<std::uint64_t>(after.substr(position_prefix_.size()), 0, end_)
            : std::nullopt;
    reader.has_missed_some = !next;
    reader.next = next.value_or(0);
  } else {
    const std::int64_t since =
        number_within<std::int64_t>(request.parameter("since"), 0, INT64_MAX).value_or(INT64_MAX);
    reader.next = first_recent(question);
    while (reader.next > first() && kept_[reader.next - first() - 1].kept_at >= since) {
      --reader.next;
    }
    reader.has_missed_some = first() > 0 && kept_.front().kept_at >= since;
  }
  return {.type = "text/plain", .stream = [this, reader]() mutable { return read(reader); }};
}

std::uint64_t EventStream::first_recent(const Question& question) const {
  std::uint64_t next = end_;
  for (int wanted = question.recent; wanted > 0 && next > first();) {
    const Kept& event = kept_[--next - first()];
    wanted -= question.filter.lets_through(event.type, event.camera) ? 1 : 0;
  }
  return next;
}

std::string EventStream::read(Reader& reader) {
  const bool is_for_pod = reader.asker == Asker::kPod;
  const auto is_heartbeat_due = [&] {
    return std::chrono::steady_clock::now() >= reader.next_heartbeat;
  };
  std::unique_lock lock(mutex_);
  accepted_.wait_for(lock, 200ms, [&] { return reader.next < end_ || is_heartbeat_due(); });
  std::string text;
  if (std::exchange(reader.has_missed_some, false) || reader.next < first()) {
    text = is_for_pod ? "gap\n" : kGap;
    reader.next = std::max(reader.next, first());
  }
  for (; reader.next < end_ && text.size() < kBatchBytes; ++reader.next) {
    const Kept& event = kept_[reader.next - first()];
    if (reader.filter.lets_through(event.type, event.camera)) {
      text += is_for_pod ? fmt::format("{}{} {} {}\n", position_prefix_, reader.next + 1,
                                       event.kept_at, event.json)
                         : fmt::format("id: {}\ndata: {}\n\n", event.id, event.json);
    }
  }
  if (is_heartbeat_due() && reader.next == end_) {
    reader.next_heartbeat =
        std::chrono::steady_clock::now() + (is_for_pod ? kPositionInterval : kHeartbeatInterval);
    text += is_for_pod ? fmt::format("{}{}\n", position_prefix_, end_) : ":\n\n";
  }
  return text;
}

}  // namespace facetrackd::web
