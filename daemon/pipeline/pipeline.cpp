#include "daemon/pipeline/pipeline.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace facetrackd {
namespace {

constexpr std::chrono::seconds kReaderStopTimeout(1);
/// A GPU's launches and waits cost the host nearly as much for one frame as for ten.
constexpr std::chrono::milliseconds kBatchInterval(2);
/// What FFmpeg starts for a live camera.
constexpr std::size_t kDecoderThreadsOfCamera = 2;

/// Steps of the golden ratio spread any number of cameras evenly.
double scan_phase(std::size_t camera) {
  return std::fmod(static_cast<double>(camera) * std::numbers::phi, 1.0);
}

CameraListeners with_monitor(CameraListeners listeners, std::shared_ptr<CameraMonitor> monitor) {
  listeners.insert(listeners.begin(), std::move(monitor));
  return listeners;
}

void apply_state_change(const FrameQueue::Taken& taken) {
  CameraTracking& tracking = taken.camera_queue->tracking();
  if (const auto* offline = std::get_if<WentOffline>(&taken.arrival)) {
    tracking.go_offline(offline->reason);
  } else if (const auto* finished = std::get_if<ReaderFinished>(&taken.arrival);
             finished != nullptr && tracking.is_online()) {
    tracking.go_offline(finished->reason);
  }
}

void watch_pictures(Matcher& matcher, const std::vector<FrameQueue::Taken>& batch) {
  std::vector<Search> looks;
  std::vector<std::pair<CameraTracking*, double>> watchers;
  for (const auto& [camera_queue, arrival] : batch) {
    if (const WaitingFrame* frame = frame_in(arrival)) {
      if (const std::optional<Search> look = camera_queue->tracking().picture_look(*frame)) {
        looks.push_back(*look);
        watchers.emplace_back(&camera_queue->tracking(), frame->stamp.stream_time);
      }
    }
  }
  const std::span<const Match> matches = matcher.match_in_place(looks);
  for (std::size_t index = 0; index < matches.size(); ++index) {
    const auto [tracking, time] = watchers[index];
    tracking->watch_picture(matches[index], time);
  }
}

}  // namespace

Pipeline::Camera::Camera(PipelineCamera camera, DetectorSet& detectors,
                         const CameraProgress& progress, double phase,
                         const DispatchServices& services)
    : settings(std::move(camera.settings)),
      monitor(camera.monitor ? camera.monitor : std::make_shared<CameraMonitor>()),
      tracking(settings, detectors.detector_for(settings.detector), detectors.gate_for(settings),
               with_monitor(std::move(camera.listeners), monitor), camera.given, progress),
      camera_queue(&tracking, settings.source.is_live()),
      dispatcher(settings, detectors.detector_for(settings.detector), phase, camera_queue, *monitor,
                 services) {}

Pipeline::Pipeline(Backend& backend, std::vector<PipelineCamera> cameras)
    : backend_(backend),
      queue_(backend.parallelism().prefers_batches ? kBatchInterval : std::chrono::milliseconds()),
      scanners_(backend.parallelism().scanning_threads) {
  std::vector<ReservedThread> threads = reserve_threads(cameras.size(), cameras.size());
  add(std::move(cameras), std::move(threads));
}

Pipeline::~Pipeline() {
  request_stop();
  wait();
  for (std::list<Camera>* cameras : {&cameras_, &retired_}) {
    for (Camera& camera : *cameras) {
      camera.reader.reset();
    }
  }
}

void Pipeline::load_models(const CameraSettings& camera) {
  detectors_.detector_for(camera.detector);
  detectors_.gate_for(camera);
}

std::vector<ReservedThread> Pipeline::reserve_threads(std::size_t starting, std::size_t total) {
  std::vector<ReservedThread> readers(starting);
  // FFmpeg takes no thread from us, so these only show that there is room for its own.
  const std::vector<ReservedThread> decoders(kDecoderThreadsOfCamera *
                                             (total - std::min(total, cameras_.size())));
  const auto wanted = std::min<std::size_t>(backend_.parallelism().matching_threads, total);
  while (trackers_.size() < wanted) {
    trackers_.push_back(
        ReservedThread().run([this, matcher = backend_.make_matcher()](
                                 const std::stop_token& stop) { track(*matcher, stop); }));
  }
  return readers;
}

void Pipeline::remove(const std::set<std::string>& names, std::string_view reason) {
  const auto is_named = [&](const Camera& camera) { return names.contains(camera.settings.name); };
  std::unique_lock lock(mutex_);
  is_changing_ = true;
  std::vector<std::list<Camera>::iterator> leaving;
  for (auto camera = cameras_.begin(); camera != cameras_.end(); ++camera) {
    if (is_named(*camera)) {
      stop(*camera, reason);
      leaving.push_back(camera);
    }
  }
  camera_finished_.wait(lock, [&] { return std::ranges::all_of(leaving, &Camera::is_finished); });
  for (const auto camera : leaving) {
    progress_[camera->settings.name] = camera->tracking.progress();
    retired_.splice(retired_.end(), cameras_, camera);
  }
  lock.unlock();

  // A webcam can be opened only once, so its successor waits for it, though not for ever.
  const auto deadline = std::chrono::steady_clock::now() + kReaderStopTimeout;
  const auto is_done = [](const auto camera) { return camera->dispatcher.is_done(); };
  while (!std::ranges::all_of(leaving, is_done) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

std::set<std::shared_ptr<CameraMonitor>> Pipeline::remove_finished() {
  const std::scoped_lock lock(mutex_);
  std::set<std::shared_ptr<CameraMonitor>> monitors;
  for (auto next = cameras_.begin(); next != cameras_.end();) {
    if (const auto camera = next++; camera->is_finished) {
      monitors.insert(camera->monitor);
      retired_.splice(retired_.end(), cameras_, camera);
    }
  }
  return monitors;
}

void Pipeline::add(std::vector<PipelineCamera> cameras, std::vector<ReservedThread> threads) {
  const DispatchServices services{
      backend_,  queue_, scanners_,
      governor_, work_,  [this](std::exception_ptr error) {
                                  fail(std::move(error)); }};
  std::list<Camera> added;
  for (PipelineCamera& camera : cameras) {
    const CameraProgress& progress = progress_[camera.settings.name];
    added.emplace_back(std::move(camera), detectors_, progress, scan_phase(started_++), services);
  }
  try {
    start(added, std::move(threads));
  } catch (const std::exception&) {
    fail(std::current_exception());
  }
  retired_.remove_if([](const Camera& camera) { return camera.dispatcher.is_done(); });
  detectors_.forget_unused();
}

void Pipeline::start(std::list<Camera>& cameras, std::vector<ReservedThread> threads) {
  const std::scoped_lock lock(mutex_);
  is_changing_ = false;
  while (!is_stopping_ && !cameras.empty()) {
    Camera& camera = cameras.front();
    camera.monitor->note_start();
    camera.reader.emplace(camera.settings.name, camera.settings.source, camera.dispatcher,
                          ReaderTiming(), std::move(threads.at(cameras.size() - 1)));
    cameras_.splice(cameras_.end(), cameras, cameras.begin());
  }
}

void Pipeline::stop(Camera& camera, std::string_view reason) {
  // Closed first, so that this reason is reported, and not the reader's.
  queue_.close(camera.camera_queue, reason);
  if (camera.reader) {
    camera.reader->request_stop();
  }
}

void Pipeline::wait_for_more_cameras() {
  const std::scoped_lock lock(mutex_);
  awaits_cameras_ = true;
}

void Pipeline::request_stop() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(is_stopping_, true)) {
    for (Camera& camera : cameras_) {
      stop(camera, reason_word(SourceFault::kShutdown));
    }
  }
}

bool Pipeline::is_finished() const {
  return (is_stopping_ || !(is_changing_ || awaits_cameras_)) &&
         std::ranges::all_of(cameras_, &Camera::is_finished);
}

bool Pipeline::wait_for(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return camera_finished_.wait_for(lock, timeout, [this] { return is_finished(); });
}

void Pipeline::wait() {
  std::unique_lock lock(mutex_);
  camera_finished_.wait(lock, [this] { return is_finished(); });
}

bool Pipeline::finish() {
  wait();
  const std::scoped_lock lock(mutex_);
  if (error_) {
    std::rethrow_exception(error_);
  }
  return std::ranges::none_of(cameras_, &Camera::has_failed);
}

void Pipeline::fail(std::exception_ptr error) {
  {
    const std::scoped_lock lock(mutex_);
    if (!error_) {
      error_ = std::move(error);
    }
  }
  request_stop();
}

void Pipeline::track(Matcher& matcher, const std::stop_token& stop) {
  const std::size_t most_cameras = backend_.parallelism().prefers_batches ? kMaxCameras : 1;
  // Work goes on after a failure, so that every track's end is still told.
  const auto guarded = [this](const auto& step) {
    try {
      step();
    } catch (const std::exception&) {
      fail(std::current_exception());
    }
  };
  while (!stop.stop_requested()) {
    const std::vector<FrameQueue::Taken> batch = queue_.take(most_cameras, stop);
    const WorkTimer::Work tracking(work_);
    guarded([&] { track_frames(matcher, batch); });
    for (const FrameQueue::Taken& taken : batch) {
      guarded([&] { apply_state_change(taken); });
    }
    queue_.release(batch);
    for (const FrameQueue::Taken& taken : batch) {
      if (const auto* finished = std::get_if<ReaderFinished>(&taken.arrival)) {
        note_finished(taken.camera_queue, finished->failed);
      }
    }
  }
}

void Pipeline::track_frames(Matcher& matcher, const std::vector<FrameQueue::Taken>& batch) {
  watch_pictures(matcher, batch);
  std::vector<TrackerStep> steps;
  std::vector<std::pair<CameraTracking*, const WaitingFrame*>> stepped;
  for (const auto& [camera_queue, arrival] : batch) {
    if (const WaitingFrame* frame = frame_in(arrival)) {
      CameraTracking& tracking = camera_queue->tracking();
      if (std::optional<TrackerStep> step = tracking.step_for(*frame)) {
        steps.push_back(std::move(*step));
        stepped.emplace_back(&tracking, frame);
      } else {
        tracking.tell(*frame, {});
      }
    }
  }
  const std::vector<TrackUpdate> updates = track_batch(steps, matcher);
  for (std::size_t index = 0; index < updates.size(); ++index) {
    const auto [tracking, frame] = stepped[index];
    tracking->tell(*frame, updates[index]);
  }
}

void Pipeline::note_finished(const FrameQueue::CameraQueue* camera_queue, bool failed) {
  const std::scoped_lock lock(mutex_);
  for (Camera& camera : cameras_) {
    if (&camera.camera_queue == camera_queue) {
      camera.is_finished = true;
      camera.has_failed = failed;
    }
  }
  camera_finished_.notify_all();
}

}  // namespace facetrackd
