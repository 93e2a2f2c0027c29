#pragma once

#include <string>
#include <vector>

#include "base/health.h"
#include "daemon/status/cluster_view.h"
#include "daemon/status/running_cameras.h"

namespace facetrackd {

struct ServiceStatus {
  std::string instance;
  std::string backend;
  double uptime = 0;
  double longest_work = 0;  ///< seconds for which the oldest upload, scan or batch has been running
  std::string refusal;      ///< why the last reload was refused, if it was
  CameraList cameras;
  std::vector<OutputHealth> outputs;
  std::shared_ptr<const ClusterState> cluster;  ///< null on a single host
};

/// As `status --json` prints it.
std::string status_json(const ServiceStatus& status);

/// One entry of its `cameras`.
std::string camera_status_json(const RunningCamera& camera);
std::string counts_json(const RunningCamera& camera);
std::string tracks_json(const RunningCamera& camera);

/// One line, for systemd.
std::string status_line(const ServiceStatus& status);

}  // namespace facetrackd
