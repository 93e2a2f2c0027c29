#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "daemon/outputs/event_bus.h"
#include "daemon/outputs/event_writer.h"

namespace facetrackd {

/// The outputs that the settings name, kept up across reloads. Thread-safe.
class Outputs {
 public:
  struct Set {
    Settings settings{.events = std::nullopt};
    std::shared_ptr<EventWriter> events;
  };

  EventBus& bus() { return bus_; }

  /// Opens what is new in these settings, and changes nothing. Throws std::runtime_error.
  Set prepare(const Settings& settings) const;
  void switch_to(Set next);

  std::vector<OutputHealth> health() const;

  /// Delivers what it can. Returns whether the event file got every event.
  bool finish();

 private:
  Set current() const;

  EventBus bus_;
  mutable std::mutex mutex_;
  Set current_;
  bool is_finished_ = false;
};

}  // namespace facetrackd
