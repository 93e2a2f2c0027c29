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
  std::string refusal;  ///< why the last reload was refused, if it was
  BoardCameras cameras;
  std::vector<OutputHealth> outputs;
};

/// Of a reload.
struct Verdict {
  bool is_accepted = false;
  std::string text;
};

std::string verdict_json(const Verdict& verdict);

/// As `status --json` prints it.
std::string status_json(const ServiceStatus& status);

/// One line, for systemd.
std::string status_line(const ServiceStatus& status);

}  // namespace facetrackd
