#pragma once

#include <mutex>

#include "daemon/status/status.h"
#include "daemon/web/cluster/peers.h"

namespace facetrackd::web {

/// A pod's status, with the cameras of the whole cluster. Thread-safe.
class MergedStatus {
 public:
  /// Requests that come while the pods are being asked share that answer. Throws Refusal.
  std::string json(Peers& peers, const std::function<ServiceStatus()>& status);

 private:
  std::mutex mutex_;
  std::string latest_;
  std::chrono::steady_clock::time_point made_at_;
};

}  // namespace facetrackd::web
