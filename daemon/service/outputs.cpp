#include "daemon/service/outputs.h"

#include <utility>

namespace facetrackd {

Outputs::Set Outputs::prepare(const Settings& settings) const {
  const Set old = current();
  Set next{settings};
  next.settings.cameras.clear();
  if (settings.events) {
    const bool is_same_file =
        old.settings.events && old.settings.events->file == settings.events->file;
    next.events = is_same_file ? old.events : std::make_shared<EventWriter>(*settings.events);
  }
  return next;
}

void Outputs::switch_to(Set next) {
  const std::scoped_lock lock(mutex_);
  if (is_finished_) {
    return;
  }
  EventSinks sinks;
  if (next.settings.events) {
    next.events->adjust(*next.settings.events);
    sinks.push_back(next.events);
  }
  bus_.connect(next.settings.instance, std::move(sinks));
  if (current_.events && current_.events != next.events) {
    current_.events->stop_waiting();
  }
  // The old ones drain as `next` goes, when the lock is free again.
  std::swap(current_, next);
}

std::vector<OutputHealth> Outputs::health() const {
  const Set outputs = current();
  std::vector<OutputHealth> all;
  if (outputs.events) {
    all.push_back(outputs.events->health());
  }
  return all;
}

bool Outputs::finish() {
  {
    const std::scoped_lock lock(mutex_);
    is_finished_ = true;
  }
  const Set outputs = current();
  return !outputs.events || outputs.events->finish();
}

Outputs::Set Outputs::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

}  // namespace facetrackd
