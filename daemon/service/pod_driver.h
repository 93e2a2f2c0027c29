#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "daemon/cluster/member.h"
#include "daemon/service/config_watch.h"
#include "daemon/service/reloader.h"
#include "daemon/service/service.h"

namespace facetrackd {

/// Runs a Service as one pod of a cluster: with its share of the cameras, and reloading by itself.
class PodDriver {
 public:
  /// Joins the cluster. The service must outlive this. Throws std::runtime_error.
  PodDriver(Service& service, const ServiceSettings& settings, ConfigWatch config);

  /// Call it after each accepted reload.
  void note_settings(const ServiceSettings& settings);

  /// Call it often, from one thread. This must outlive the reloader, which gets the work.
  void poll(Reloader& reloader);

  /// Waits until the cameras have stopped, and gives them to the other pods.
  void leave();

 private:
  void apply_share();

  Service& service_;
  cluster::Member member_;
  ConfigWatch config_;
  std::chrono::steady_clock::time_point next_look_;
  std::shared_ptr<const cluster::Share> requested_;
  std::atomic<bool> is_share_waiting_ = false;
  std::mutex mutex_;
  std::filesystem::path include_folder_;
};

}  // namespace facetrackd
