#pragma once

#include <filesystem>
#include <functional>

#include "config/addresses.h"
#include "daemon/events/output.h"
#include "daemon/outputs/finding.h"
#include "daemon/outputs/history_settings.h"
#include "daemon/pictures/clips/clip_store.h"
#include "daemon/pictures/shots/shot_store.h"
#include "daemon/status/camera_edit.h"
#include "daemon/status/status.h"

namespace facetrackd {

/// What the daemon offers to an output. The members may be copied and kept.
struct OutputContext {
  std::shared_ptr<const RunningCameras> cameras;
  std::shared_ptr<const PrivacyPolicy> privacy;  ///< ask it before any picture leaves
  std::function<ServiceStatus()> status;
  std::shared_ptr<const ShotStore> shots;  ///< null without `outputs.shots`
  std::shared_ptr<Output> running;         ///< at a reload, the output of the same name
  CameraEditor edit_camera;
  bool allows_editing = false;       ///< whether the settings let an output use that
  std::shared_ptr<ClipStore> clips;  ///< null without `outputs.clips`
  std::optional<HistorySettings> history;
  /// Null on a single host. In a cluster, `cameras` has only this pod's, and changes by itself.
  std::shared_ptr<const ClusterView> cluster;
};

struct OpenedOutput {
  std::shared_ptr<Output> output;  ///< a new one, or the running one to keep it
  /// Optional. Runs once the settings are accepted and the outputs that leave have stopped.
  std::function<void()> start;
};

/// One configured output, which has not been opened yet.
struct OutputPlan {
  std::string name;  ///< in `status` and the metrics
  /// Runs at the start and at every reload, and throws to refuse the settings. It must not disturb
  /// the running output, since a later one may yet refuse them.
  std::function<OpenedOutput(const OutputContext&)> open;
  bool fails_run_on_loss = false;  ///< whether a lost event makes the exit status 1

  // For `doctor` to check:
  std::vector<std::filesystem::path> written_folders;
  std::optional<ListenAddress> listens_on;
  std::function<Finding()> try_receiver;  ///< sends no event, and leaves the subject to `doctor`
};

struct SpoolSettings {
  std::filesystem::path folder;
  Retention retention{86'400, 100'000'000};  ///< for each output
};

struct ClipSettings {
  std::filesystem::path folder;
  // In seconds:
  double before = 3;
  double after = 3;
  double max_length = 60;
  Retention retention{604'800, 10'000'000'000};
  EventFilter filter{.event_types = {EventType::kLineCrossed, EventType::kZoneEntered}};
};

/// The section `outputs`.
struct OutputsSettings {
  std::vector<OutputPlan> plans;
  std::optional<ShotSettings> shots;
  SpoolSettings spool;
  std::optional<HistorySettings> history;
  bool allows_editing = false;
  std::optional<ClipSettings> clips;
  std::string http_token;  ///< for `report` to ask a cluster's pods
};

}  // namespace facetrackd
