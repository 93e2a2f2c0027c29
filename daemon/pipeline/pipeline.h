#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "daemon/pipeline/camera_tracking.h"
#include "daemon/pipeline/detector_set.h"
#include "daemon/pipeline/intake.h"

namespace facetrackd {

struct PipelineCamera {
  CameraSettings settings;
  CameraListeners listeners;
  std::optional<GivenFaces> given;
};

/// Cameras in, tracks out. Each camera has a thread that decodes; a pool scans; and the tracking
/// threads match the faces of all waiting frames in batches.
class Pipeline {
 public:
  /// Loads every model, then starts. The back end must outlive this.
  Pipeline(Backend& backend, std::vector<PipelineCamera> cameras);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Does not wait. Every track still gets its end.
  void request_stop();

  /// Whether every camera has finished: a file at its end, anything else when stopped.
  bool wait_for(std::chrono::milliseconds timeout);

  /// Waits for that, and returns whether all cameras were read without failure. Rethrows what
  /// stopped the pipeline, such as a BackendError.
  bool finish();

 private:
  struct Camera {
    Camera(PipelineCamera camera, DetectorSet& detectors, double phase,
           const IntakeServices& services);

    CameraSettings settings;
    CameraTracking tracking;
    Inbox::Lane lane;
    Intake intake;
    std::optional<Feed> feed;
  };

  void track(Matcher& matcher, std::size_t most_cameras, const std::stop_token& stop);
  void track_frames(Matcher& matcher, const std::vector<Inbox::Taken>& batch);
  void take_notice(const Inbox::Taken& taken);
  void fail(std::exception_ptr error);
  void wait();

  std::mutex mutex_;
  std::condition_variable camera_finished_;
  int running_ = 0;
  bool is_stopping_ = false;
  bool any_failed_ = false;
  std::exception_ptr error_;
  Inbox inbox_;
  ScanGovernor governor_;
  std::list<Camera> cameras_;
  // The threads come last, so that they are gone before what they use.
  ThreadPool scanners_;
  std::vector<std::jthread> trackers_;
};

}  // namespace facetrackd
