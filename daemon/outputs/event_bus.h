#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/outputs/event_formatter.h"
#include "daemon/outputs/event_sink.h"

namespace facetrackd {

using EventSinks = std::vector<std::shared_ptr<EventSink>>;

/// Gives each event its id, and hands it to the outputs of the moment. Thread-safe.
class EventBus {
 public:
  void connect(std::string instance, EventSinks sinks);
  void publish(const Event& event, WhenFull when_full);

  /// As EventSink's, for all.
  void stop_waiting();

 private:
  EventSinks sinks();

  std::mutex mutex_;
  EventFormatter formatter_{""};
  EventSinks sinks_;
};

}  // namespace facetrackd
