#include "daemon/outputs/event_bus.h"

#include <utility>

namespace facetrackd {

void EventBus::connect(std::string instance, EventSinks sinks) {
  const std::scoped_lock lock(mutex_);
  formatter_.rename(std::move(instance));
  sinks_.swap(sinks);
}

void EventBus::publish(const Event& event, WhenFull when_full) {
  if (when_full == WhenFull::kWait) {
    for (const auto& sink : sinks()) {
      sink->wait_for_room();
    }
  }
  const std::scoped_lock lock(mutex_);
  const Message message{event.type, event.camera, formatter_.format(event), when_full};
  for (const auto& sink : sinks_) {
    sink->accept(message);
  }
}

void EventBus::stop_waiting() {
  for (const auto& sink : sinks()) {
    sink->stop_waiting();
  }
}

EventSinks EventBus::sinks() {
  const std::scoped_lock lock(mutex_);
  return sinks_;
}

}  // namespace facetrackd
