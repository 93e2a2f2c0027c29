#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <thread>

#include "config/settings.h"
#include "daemon/outputs/event.h"
#include "daemon/outputs/event_formatter.h"

namespace facetrackd {

/// A live camera cannot wait for a slow reader; a file can, and so loses nothing.
enum class WhenFull { kDrop, kWait };

/// Appends events as JSON Lines to a file or to standard output, on a thread of its own.
/// Failed writes are logged and their events are lost. SIGPIPE must be ignored.
class EventWriter {
 public:
  /// About 20 MB when full.
  static constexpr std::size_t kDefaultCapacity = 65'536;

  /// Up to `capacity` events can wait. Throws std::system_error if the file cannot be opened.
  EventWriter(std::string instance, EventFileSettings settings,
              std::size_t capacity = kDefaultCapacity);
  /// Calls finish().
  ~EventWriter();
  EventWriter(const EventWriter&) = delete;
  EventWriter& operator=(const EventWriter&) = delete;

  /// Queues the event if the filter lets it through. Thread-safe.
  void publish(const Event& event, WhenFull when_full);

  /// From now on publish() never blocks, and finish() gives up after about a second. Events are
  /// still accepted. Thread-safe, but not for use in a signal handler.
  void stop_waiting();

  /// Writes what is queued and accepts no more. Returns whether every event was written.
  bool finish();

 private:
  class Queue;

  EventFilter filter_;
  EventFormatter formatter_;
  std::shared_ptr<Queue> queue_;  ///< shared with the thread, which is left behind if it is stuck
  std::thread thread_;
};

}  // namespace facetrackd
