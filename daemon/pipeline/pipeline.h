#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "daemon/pipeline/camera_tracking.h"
#include "daemon/pipeline/frame_dispatcher.h"
#include "scanning/detector_set.h"

namespace facetrackd {

struct PipelineCamera {
  CameraSettings settings;
  CameraListeners listeners;
  std::optional<GivenFaces> given;
  std::shared_ptr<CameraMonitor> monitor;  ///< optional
};

/// Cameras in, tracks out. Each camera has a thread that decodes; a pool scans; and the tracking
/// threads match the faces of all waiting frames in batches.
class Pipeline {
 public:
  /// Loads every model, then starts. The back end must outlive this.
  explicit Pipeline(Backend& backend, std::vector<PipelineCamera> cameras = {});
  /// Stops, and waits for every camera's thread, even one that hangs.
  ~Pipeline();

  // One thread at a time changes the cameras, by these steps in this order.

  /// Does what is slow or may fail, and touches no camera. Throws ModelError or BackendError.
  void load_models(const CameraSettings& camera);
  /// Makes the threads that `starting` cameras need, for `total` cameras after the change, and
  /// touches no camera. Throws std::system_error or BackendError.
  std::vector<ReservedThread> reserve_threads(std::size_t starting, std::size_t total);
  /// Returns once their tracks have ended. The pipeline is then unfinished until `add`.
  void remove(const std::set<std::string>& names, std::string_view reason);
  /// Or, to work through files: takes out the cameras that have finished, and returns their
  /// monitors. Later cameras of their names count from the start.
  std::set<std::shared_ptr<CameraMonitor>> remove_finished();
  /// A camera with an earlier one's name counts its frames and tracks on from there.
  void add(std::vector<PipelineCamera> cameras, std::vector<ReservedThread> threads);

  /// From now on it is finished only once it is stopped, even if all its cameras have ended.
  void wait_for_more_cameras();

  /// Stops, and has `finish` throw the first such error.
  void fail(std::exception_ptr error);

  /// Does not wait. Every track still gets its end.
  void request_stop();

  /// Whether every camera has finished: a file at its end, anything else when stopped.
  bool wait_for(std::chrono::milliseconds timeout);

  /// Waits for that, and returns whether all cameras were read without failure. Rethrows what
  /// stopped the pipeline, such as a BackendError.
  bool finish();

  /// How long the oldest upload, scan or batch has been running. A dead camera is none of these.
  WorkTimer::Clock::duration longest_running_work() const { return work_.longest_running(); }

 private:
  struct Camera {
    Camera(PipelineCamera camera, DetectorSet& detectors, const CameraProgress& progress,
           double phase, const DispatchServices& services);

    CameraSettings settings;
    std::shared_ptr<CameraMonitor> monitor;
    CameraTracking tracking;
    FrameQueue::CameraQueue camera_queue;
    FrameDispatcher dispatcher;
    std::optional<CameraReader> reader;
    bool is_finished = false;  ///< no tracking thread touches it any more
    bool has_failed = false;
  };

  void start(std::list<Camera>& cameras, std::vector<ReservedThread> threads);
  void stop(Camera& camera, std::string_view reason);
  void track(Matcher& matcher, const std::stop_token& stop);
  void track_frames(Matcher& matcher, const std::vector<FrameQueue::Taken>& batch);
  void note_finished(const FrameQueue::CameraQueue* camera_queue, bool failed);
  bool is_finished() const;
  void wait();

  Backend& backend_;
  FrameQueue queue_;
  ScanGovernor governor_;
  WorkTimer work_;

  // Of the thread that changes the cameras:
  DetectorSet detectors_{backend_};
  std::map<std::string, CameraProgress> progress_;
  std::size_t started_ = 0;
  std::list<Camera> retired_;  ///< removed, but their threads may still be winding down

  std::mutex mutex_;
  std::condition_variable camera_finished_;
  bool is_changing_ = false;
  bool awaits_cameras_ = false;
  bool is_stopping_ = false;
  std::exception_ptr error_;
  std::list<Camera> cameras_;

  // The threads come last, so that they are gone before what they use.
  ThreadPool scanners_;
  std::vector<std::jthread> trackers_;
};

}  // namespace facetrackd
