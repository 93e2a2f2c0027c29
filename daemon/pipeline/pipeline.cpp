#include "daemon/pipeline/pipeline.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace facetrackd {
namespace {

/// Steps of the golden ratio spread any number of cameras evenly.
double scan_phase(std::size_t camera) {
  return std::fmod(static_cast<double>(camera) * std::numbers::phi, 1.0);
}

}  // namespace

Pipeline::Camera::Camera(PipelineCamera camera, DetectorSet& detectors, double phase,
                         const IntakeServices& services)
    : settings(std::move(camera.settings)),
      tracking(settings, detectors.gate_for(settings), std::move(camera.listeners), camera.given),
      lane(&tracking, settings.source.is_live()),
      intake(settings, detectors.detector_for(settings.detector), phase, tracking.wants_pictures(),
             lane, services) {}

Pipeline::Pipeline(Backend& backend, std::vector<PipelineCamera> cameras)
    : scanners_(backend.parallelism().scanning_threads) {
  const IntakeServices services{backend, inbox_, scanners_, governor_,
                                [this](std::exception_ptr error) { fail(std::move(error)); }};
  DetectorSet detectors(backend);
  for (PipelineCamera& camera : cameras) {
    cameras_.emplace_back(std::move(camera), detectors, scan_phase(cameras_.size()), services);
  }

  const Parallelism parallelism = backend.parallelism();
  const int tracking_threads =
      std::min(parallelism.matching_threads, static_cast<int>(cameras_.size()));
  const std::size_t most_cameras = parallelism.prefers_batches ? cameras_.size() : 1;
  for (int index = 0; index < tracking_threads; ++index) {
    trackers_.emplace_back(
        [=, this, matcher = backend.make_matcher()](const std::stop_token& stop) {
          track(*matcher, most_cameras, stop);
        });
  }

  try {
    const std::scoped_lock lock(mutex_);
    for (Camera& camera : cameras_) {
      camera.feed.emplace(camera.settings.name, camera.settings.source, camera.intake);
      ++running_;
    }
  } catch (const std::exception&) {
    fail(std::current_exception());
  }
}

Pipeline::~Pipeline() {
  request_stop();
  wait();
}

void Pipeline::request_stop() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_stopping_, true)) {
    return;
  }
  for (Camera& camera : cameras_) {
    if (camera.feed) {
      camera.feed->request_stop();
    }
    inbox_.close(camera.lane);
  }
}

bool Pipeline::wait_for(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return camera_finished_.wait_for(lock, timeout, [this] { return running_ == 0; });
}

void Pipeline::wait() {
  std::unique_lock lock(mutex_);
  camera_finished_.wait(lock, [this] { return running_ == 0; });
}

bool Pipeline::finish() {
  wait();
  const std::scoped_lock lock(mutex_);
  if (error_) {
    std::rethrow_exception(error_);
  }
  return !any_failed_;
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

void Pipeline::track(Matcher& matcher, std::size_t most_cameras, const std::stop_token& stop) {
  // Work goes on after a failure, so that every track's end is still told.
  const auto guarded = [this](const auto& step) {
    try {
      step();
    } catch (const std::exception&) {
      fail(std::current_exception());
    }
  };
  while (!stop.stop_requested()) {
    const std::vector<Inbox::Taken> batch = inbox_.take(most_cameras, stop);
    guarded([&] { track_frames(matcher, batch); });
    for (const Inbox::Taken& taken : batch) {
      guarded([&] { take_notice(taken); });
    }
    inbox_.release(batch);
  }
}

void Pipeline::track_frames(Matcher& matcher, const std::vector<Inbox::Taken>& batch) {
  std::vector<Search> searches;
  std::vector<std::size_t> starts{0};
  for (const Inbox::Taken& taken : batch) {
    if (const WaitingFrame* frame = frame_in(taken.arrival)) {
      taken.lane->tracking().plan(*frame, searches);
    }
    starts.push_back(searches.size());
  }
  const std::vector<Match> matches = matcher.match(searches);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (const WaitingFrame* frame = frame_in(batch[index].arrival)) {
      batch[index].lane->tracking().apply(
          *frame, std::span(matches).subspan(starts[index], starts[index + 1] - starts[index]));
    }
  }
}

void Pipeline::take_notice(const Inbox::Taken& taken) {
  if (const auto* offline = std::get_if<WentOffline>(&taken.arrival)) {
    taken.lane->tracking().go_offline(offline->reason);
  } else if (const auto* finished = std::get_if<FeedFinished>(&taken.arrival)) {
    const std::scoped_lock lock(mutex_);
    any_failed_ |= finished->failed;
    --running_;
    camera_finished_.notify_all();
  }
}

}  // namespace facetrackd
