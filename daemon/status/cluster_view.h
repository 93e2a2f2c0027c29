#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/settings.h"

namespace facetrackd {

struct ClusterPod {
  std::string name;
  std::string address;  ///< of its HTTP server, as `host:port`; empty if it has none, or has left
  /// Only for a former pod. Its history and pictures stay on its volume.
  std::optional<std::chrono::sys_seconds> left_at;
};

/// What one pod knows of the others.
struct ClusterMembership {
  std::string name;
  std::string pod;               ///< this one
  std::vector<ClusterPod> pods;  ///< this one too, once it has joined
  /// Each camera's pod, if that is a member.
  std::map<std::string, std::string, std::less<>> owners;
  bool has_joined = false;
  std::string trouble;  ///< with the API server; the rest is then as it was last seen

  // Of the cameras that are enabled:
  std::size_t enabled_cameras = 0;
  std::size_t unowned_cameras = 0;
  double weight = 0;
  double own_weight = 0;

  double capacity = 0;
  double own_capacity = 0;
};

struct ClusterState : ClusterMembership {
  using Names = std::set<std::string, std::less<>>;

  /// Null if it has no owner, or that has gone.
  const ClusterPod* owner_of(std::string_view camera) const;
  std::size_t live_pods() const;
  bool is_configured(std::string_view camera) const { return camera_names->contains(camera); }

  /// All that are configured. Never null.
  std::shared_ptr<const std::vector<CameraSettings>> cameras =
      std::make_shared<std::vector<CameraSettings>>();
  /// Their names. Never null.
  std::shared_ptr<const Names> camera_names = std::make_shared<Names>();
};

/// The latest ClusterState. Thread-safe.
class ClusterView {
 public:
  /// Never null. It is another object after each change.
  std::shared_ptr<const ClusterState> now() const;

  /// If not, the others may have taken this pod for dead without its knowing, as when it was
  /// frozen.
  bool is_lease_fresh() const { return std::chrono::steady_clock::now() < lease_end_.load(); }

  void set_lease_end(std::chrono::steady_clock::time_point end) { lease_end_ = end; }
  void set_membership(ClusterMembership membership);
  void set_cameras(std::vector<CameraSettings> cameras);

 private:
  std::atomic<std::chrono::steady_clock::time_point> lease_end_;
  mutable std::mutex mutex_;
  std::shared_ptr<const ClusterState> state_ = std::make_shared<ClusterState>();
};

}  // namespace facetrackd
