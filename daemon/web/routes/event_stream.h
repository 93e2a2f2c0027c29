#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>

#include "daemon/events/event.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

/// Keeps the latest events, and streams them as server-sent events.
class EventStream {
 public:
  /// What a client asks for.
  struct Question {
    /// Throws Refusal.
    explicit Question(const Request& request);

    EventFilter filter;
    int recent;
    std::string last_id;
  };

  static constexpr std::string_view kGap = "event: gap\ndata: {}\n\n";
  /// Proxies close a silent connection.
  static constexpr std::chrono::seconds kHeartbeatInterval{15};
  static constexpr std::chrono::seconds kPositionInterval{1};

  /// With the type and the headers of server-sent events.
  static Reply reply_of(Stream stream);

  void add(const Event& event);

  /// The stream must end before this goes. Throws Refusal.
  Reply stream_for(const Request& request);

  /// The same for another pod, in lines. One is `POSITION TIME EVENT`, with the milliseconds at
  /// which the event was kept; or `gap`; or, every kPositionInterval while no event waits,
  /// `POSITION`. They start `after` a position, or else with the `recent` events and all `since` a
  /// time.
  Reply lines_for(const Request& request);

 private:
  struct Kept {
    EventType type;
    std::string camera;
    std::string id;
    std::string json;
    std::int64_t kept_at;
  };

  /// A client's place among all events since the start.
  struct Reader {
    EventFilter filter;
    Asker asker = Asker::kUser;
    std::uint64_t next = 0;
    bool has_missed_some = false;
    std::chrono::steady_clock::time_point next_heartbeat;
  };

  /// The place of the earliest of the recent events. The caller holds the lock.
  std::uint64_t first_recent(const Question& question) const;
  /// Waits a moment for more.
  std::string read(Reader& reader);
  std::uint64_t first() const { return end_ - kept_.size(); }

  /// Tells the positions of this run from those of others.
  const std::string position_prefix_ =
      std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) + '-';
  std::mutex mutex_;
  std::condition_variable accepted_;
  std::deque<Kept> kept_;
  std::uint64_t end_ = 0;
};

}  // namespace facetrackd::web
