#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "daemon/outputs/restream/restream_set.h"
#include "daemon/pipeline/pipeline.h"
#include "daemon/service/output_set.h"
#include "daemon/service/output_table.h"
#include "daemon/status/running_cameras.h"
#include "daemon/status/status.h"

namespace facetrackd {

/// The running daemon: cameras and outputs, whose settings can change.
class Service {
 public:
  /// New settings, with all that they need.
  struct Change {
    CameraList cameras;
    CameraList starting;            ///< those of them that are new or changed
    std::set<std::string> leaving;  ///< removed or changed
    OutputSet::Opened outputs;
    RestreamSet::ByCamera restreams;
    std::vector<ReservedThread> threads;
    std::string summary;
  };

  /// Starts no camera yet. The back end must outlive this.
  Service(Backend& backend, const Settings& settings);
  ~Service() { outputs_.stop_all(); }

  /// Does what is slow or may fail in a change to these settings, and changes nothing.
  Change prepare(const ServiceSettings& settings);

  /// Touches only what differs, and says what that was. It and `prepare` are for one thread at a
  /// time; the rest is thread-safe. If even this fails, as without memory, the service stops, since
  /// it would otherwise run on half changed.
  std::string apply(const Settings& settings, Change change);

  /// In a cluster it runs only these of the configured cameras, each under its epoch. For the
  /// thread that calls `apply`. Says what changed, if anything. Throws as `prepare` and `apply` do.
  std::string run_share(std::map<std::string, std::int64_t> epochs);
  /// Null on a single host.
  const std::shared_ptr<ClusterView>& cluster_view() const { return cluster_view_; }

  /// Who carries out the edits that outputs ask for. While there is none, they are refused.
  void set_editor(CameraEditor editor);

  /// Empty once a reload has worked again.
  void note_refusal(std::string reason);

  ServiceStatus status() const;
  const RunningCameras& cameras() const { return *running_; }
  Pipeline& pipeline() { return pipeline_; }

  /// Does not wait.
  void request_stop();

  /// Waits for the cameras' ends and writes all events. Returns whether all went well, or rethrows
  /// what stopped the pipeline.
  bool finish(const std::function<bool()>& should_hurry);

 private:
  /// Outputs may keep it for longer than the service lives.
  struct EditorSlot {
    void edit(CameraEdit edit, EditListener tell);

    std::mutex mutex;
    CameraEditor editor;
  };

  std::vector<CameraSettings> own_among(const std::vector<CameraSettings>& configured) const;
  void check_same_cluster(const Settings& settings) const;
  Change prepare_cameras(const std::vector<CameraSettings>& cameras);
  Change compare_cameras(const std::vector<CameraSettings>& cameras) const;
  /// `between` runs once the cameras are the new ones, and before any of them starts.
  void switch_cameras(Change& change, std::string_view reason,
                      const std::function<void()>& between);
  std::shared_ptr<const RunningCamera> running_camera(const CameraSettings& camera) const;
  PipelineCamera in_pipeline(const RunningCamera& camera);

  const std::string backend_;
  const EngineSettings engine_;
  const bool wants_window_;
  const std::optional<ClusterSettings> cluster_;
  const std::shared_ptr<ClusterView> cluster_view_;
  std::map<std::string, std::int64_t> epochs_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  std::string instance_;
  std::string refusal_;
  const std::shared_ptr<RunningCameras> running_ = std::make_shared<RunningCameras>();
  const std::shared_ptr<PrivacyPolicy> privacy_ = std::make_shared<PrivacyPolicy>();
  const std::shared_ptr<EditorSlot> editor_ = std::make_shared<EditorSlot>();
  OutputSet outputs_;
  RestreamSet restreams_{privacy_};
  Pipeline pipeline_;
};

}  // namespace facetrackd
