#pragma once

#include <string>
#include <vector>

#include "daemon/outputs/event_sink.h"
#include "daemon/pipeline/camera_board.h"

namespace facetrackd {

struct ServiceStatus {
  std::string instance;
  std::string backend;
  double uptime = 0;
  double longest_work = 0;  ///< seconds for which the oldest upload, scan or batch has been running
  std::string refusal;      ///< why the last reload was refused, if it was
  BoardCameras cameras;
  std::vector<OutputHealth> outputs;
};

/// As `status --json` prints it.
std::string status_json(const ServiceStatus& status);

std::string counts_json(const BoardCamera& camera);
std::string tracks_json(const BoardCamera& camera);

/// One line, for systemd.
std::string status_line(const ServiceStatus& status);

}  // namespace facetrackd
