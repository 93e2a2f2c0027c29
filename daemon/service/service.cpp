#include "daemon/service/service.h"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <utility>

#include "config/load.h"
#include "daemon/events/event_publisher.h"

namespace facetrackd {
namespace {

/// A file that cannot be read is tried again only at a reload.
bool is_failed_file(const RunningCamera& camera) {
  const CameraHealth health = camera.monitor->health();
  return camera.settings.enabled && camera.settings.source.kind == SourceKind::kFile &&
         health.state == CameraState::kOffline &&
         health.cause != reason_word(SourceFault::kEndOfStream);
}

}  // namespace

Service::Service(Backend& backend, const Settings& settings)
    : backend_(backend.description()),
      engine_(settings.engine),
      wants_window_(settings.preview_window),
      cluster_(settings.cluster),
      cluster_view_(cluster_ ? std::make_shared<ClusterView>() : nullptr),
      instance_(settings.instance),
      outputs_({.cameras = running_,
                .privacy = privacy_,
                .status = [this] { return status(); },
                .edit_camera = std::bind_front(&EditorSlot::edit, editor_),
                .cluster = cluster_view_}),
      pipeline_(backend) {
  if (cluster_) {
    cluster_view_->set_membership({.name = cluster_->name, .pod = cluster_->pod});
    pipeline_.wait_for_more_cameras();
  }
}

void Service::EditorSlot::edit(CameraEdit edit, EditListener tell) {
  const std::scoped_lock lock(mutex);
  if (editor) {
    editor(std::move(edit), std::move(tell));
  } else {
    tell({EditResult::Outcome::kFailed, "the daemon takes no edits now"});
  }
}

void Service::set_editor(CameraEditor editor) {
  const std::scoped_lock lock(editor_->mutex);
  editor_->editor = std::move(editor);
}

Service::Change Service::prepare(const ServiceSettings& settings) {
  check_same_cluster(settings);
  // Also those of other pods' cameras, so that a bad model is refused now and not at a takeover.
  for (const CameraSettings& camera : settings.cameras) {
    pipeline_.load_models(camera);
  }
  OutputSet::Opened outputs = outputs_.open(settings.outputs);
  Change change = prepare_cameras(own_among(settings.cameras));
  change.outputs = std::move(outputs);
  if (settings.engine != engine_ || settings.preview_window != wants_window_) {
    change.summary += "; backend, devices, threads and preview change only at the next start";
  }
  return change;
}

void Service::check_same_cluster(const Settings& settings) const {
  std::optional<ClusterSettings> asked = settings.cluster;
  if (asked && cluster_) {
    asked->capacity = cluster_->capacity;
  }
  if (asked != cluster_) {
    throw ConfigError("cluster: only its capacity can change without a restart");
  }
}

std::vector<CameraSettings> Service::own_among(
    const std::vector<CameraSettings>& configured) const {
  if (!cluster_) {
    return configured;
  }
  std::vector<CameraSettings> own;
  for (const CameraSettings& camera : configured) {
    if (const auto epoch = epochs_.find(camera.name); epoch != epochs_.end()) {
      own.push_back(camera);
      own.back().epoch = epoch->second;
      own.back().weight = 1;  // so that a new weight does not restart it
    }
  }
  return own;
}

Service::Change Service::prepare_cameras(const std::vector<CameraSettings>& cameras) {
  Change change = compare_cameras(cameras);
  change.restreams = restreams_.open(cameras);
  change.threads = pipeline_.reserve_threads(change.starting.size(), change.cameras.size());
  return change;
}

Service::Change Service::compare_cameras(const std::vector<CameraSettings>& cameras) const {
  Change change;
  for (const auto& camera : running_->all()) {
    change.leaving.insert(camera->settings.name);
  }
  std::size_t changed = 0;
  for (const CameraSettings& camera : cameras) {
    const auto running = running_->find(camera.name);
    if (running && running->settings == camera && !is_failed_file(*running)) {
      change.leaving.erase(camera.name);
      change.cameras.push_back(running);
    } else {
      changed += running ? 1 : 0;
      change.starting.push_back(change.cameras.emplace_back(running_camera(camera)));
    }
  }
  change.summary = fmt::format(
      "cameras: {} added, {} changed, {} removed, {} untouched", change.starting.size() - changed,
      changed, change.leaving.size() - changed, change.cameras.size() - change.starting.size());
  return change;
}

std::string Service::apply(const Settings& settings, Change change) {
  try {
    switch_cameras(change, reason_word(EndReason::kReconfigured), [&] {
      privacy_->set(settings.cameras);
      if (cluster_) {
        cluster_view_->set_cameras(settings.cameras);
      }
      outputs_.switch_to(std::move(change.outputs), settings.instance);
    });
  } catch (const std::exception&) {
    pipeline_.fail(std::current_exception());
    throw;
  }
  const std::scoped_lock lock(mutex_);
  instance_ = settings.instance;
  return change.summary;
}

std::string Service::run_share(std::map<std::string, std::int64_t> epochs) {
  if (epochs == epochs_) {
    return "";
  }
  epochs_ = std::move(epochs);
  Change change = prepare_cameras(own_among(*cluster_view_->now()->cameras));
  switch_cameras(change, "moved", [] {});
  return change.summary;
}

void Service::switch_cameras(Change& change, std::string_view reason,
                             const std::function<void()>& between) {
  // A track ends in the output in which it started.
  pipeline_.remove(change.leaving, reason);
  restreams_.switch_to(std::move(change.restreams));
  std::vector<PipelineCamera> added;
  for (const auto& camera : change.starting) {
    if (camera->settings.enabled) {
      added.push_back(in_pipeline(*camera));
    } else {
      camera->counter->lay_out(camera->settings);
      camera->monitor->note_disabled();
    }
  }
  const bool has_camera = std::ranges::any_of(
      change.cameras, [](const auto& camera) { return camera->settings.enabled; });
  running_->set(std::move(change.cameras));
  between();
  // Without a camera the pipeline stays unfinished, so that the daemon waits for one.
  if (has_camera) {
    pipeline_.add(std::move(added), std::move(change.threads));
  }
  malloc_trim(0);  // or what ended threads have freed would stay with their arenas
}

std::shared_ptr<const RunningCamera> Service::running_camera(const CameraSettings& camera) const {
  auto running = running_->find(camera.name);
  if (running && running->settings.epoch != camera.epoch) {
    running = nullptr;  // a new owner counts from 0
  }
  return std::make_shared<const RunningCamera>(
      RunningCamera{camera, running ? running->monitor : std::make_shared<CameraMonitor>(),
                    running ? running->counter : std::make_shared<CameraCounter>(),
                    std::make_shared<LiveView>(camera, privacy_)});
}

PipelineCamera Service::in_pipeline(const RunningCamera& camera) {
  const auto publisher = std::make_shared<EventPublisher>(
      camera.settings, camera.counter, outputs_.bus(), outputs_.shot_workers(), *privacy_);
  CameraListeners listeners{publisher, outputs_.clip_recorder(camera.settings, *publisher),
                            camera.view};
  if (auto restream = restreams_.listener_for(camera.settings.name)) {
    listeners.push_back(std::move(restream));
  }
  return {
      .settings = camera.settings, .listeners = std::move(listeners), .monitor = camera.monitor};
}

void Service::note_refusal(std::string reason) {
  const std::scoped_lock lock(mutex_);
  refusal_ = std::move(reason);
}

ServiceStatus Service::status() const {
  const std::chrono::duration<double> uptime = std::chrono::steady_clock::now() - started_;
  const std::chrono::duration<double> work = pipeline_.longest_running_work();
  ServiceStatus status{.backend = backend_,
                       .uptime = uptime.count(),
                       .longest_work = work.count(),
                       .cameras = running_->all(),
                       .outputs = outputs_.health(),
                       .cluster = cluster_ ? cluster_view_->now() : nullptr};
  std::ranges::move(restreams_.health(), std::back_inserter(status.outputs));
  const std::scoped_lock lock(mutex_);
  status.instance = instance_;
  status.refusal = refusal_;
  return status;
}

void Service::request_stop() {
  outputs_.bus().stop_waiting();
  pipeline_.request_stop();
}

bool Service::finish(const std::function<bool()>& should_hurry) {
  bool cameras_fine = false;
  try {
    cameras_fine = pipeline_.finish();
  } catch (...) {
    outputs_.bus().stop_waiting();
    outputs_.finish([] { return true; });
    throw;
  }
  return outputs_.finish(should_hurry) && (cameras_fine || should_hurry());
}

}  // namespace facetrackd
