#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <memory>
#include <thread>

#include "base/threads/sleep.h"
#include "config/load.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/exit_guard.h"
#include "daemon/cli/log.h"
#include "daemon/pictures/preview_window.h"
#include "daemon/service/camera_editing.h"
#include "daemon/service/control.h"
#include "daemon/service/notifier.h"
#include "daemon/service/pod_driver.h"
#include "daemon/service/reloader.h"
#include "daemon/service/service.h"
#include "daemon/video/sources/decoder_setup_lock.h"
#include "daemon/video/sources/source.h"
#include "scanning/open_backend.h"

namespace facetrackd {
namespace {

constexpr std::chrono::milliseconds kTick(25);

ServiceSettings settings_for(const RunOptions& options, const FileChanges& changes = {}) {
  if (options.config.empty() && options.sources.empty()) {
    throw UsageError("run needs -c FILE or a SOURCE; see facetrackd run --help");
  }
  ServiceSettings settings =
      options.config.empty()
          ? ServiceSettings{settings_for_sources(options.sources), default_outputs()}
          : load_service_settings(options.config, {}, changes);
  settings.engine = options.engine.over(settings.engine);
  settings.preview_window |= options.preview;
  for (CameraSettings& camera : settings.cameras) {
    camera.source.pace |= options.pace && camera.source.kind == SourceKind::kFile;
  }
  return settings;
}

/// The usual 1,024 descriptors are too few for as many cameras.
void allow_many_descriptors() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 16 * kMaxCameras));
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

/// Several daemons may run side by side, so only a socket that was asked for is required.
std::unique_ptr<ControlServer> open_control(const std::filesystem::path& asked_for) {
  if (!asked_for.empty()) {
    return std::make_unique<ControlServer>(asked_for);
  }
  try {
    return std::make_unique<ControlServer>(default_control_path());
  } catch (const std::runtime_error& error) {
    spdlog::warn("status and reload cannot reach this daemon without --socket: {}", error.what());
    return nullptr;
  }
}

ReloadResult reload(const RunOptions& options, Service& service, PodDriver* pod) {
  Notifier::reloading();
  ReloadResult result;
  try {
    if (options.config.empty()) {
      throw ConfigError("this daemon was started without a configuration file");
    }
    const ServiceSettings settings = settings_for(options);
    result = {true, service.apply(settings, service.prepare(settings))};
    if (pod != nullptr) {
      pod->note_settings(settings);
    }
    spdlog::info("reloaded; {}", result.text);
  } catch (const std::exception& error) {
    result.text = error.what();
    spdlog::error("the reload is refused, and the old settings stay:\n{}", result.text);
  }
  service.note_refusal(result.is_accepted ? "" : result.text);
  Notifier::ready(status_line(service.status()));
  return result;
}

/// False once the user has closed the window.
bool show(PreviewWindow& window, const RunningCameras& running) {
  std::vector<PreviewTile> tiles;
  for (const auto& camera : running.all()) {
    tiles.push_back(camera->tile());
  }
  return window.show(tiles);
}

/// Returns the exit status, once all events are written.
int finish(Service& service, const std::function<bool()>& should_hurry) {
  // The files may have ended long ago, while a reader that is stuck holds up their last events.
  const std::jthread watcher([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); sleep_unless_stopped(kTick, stop)) {
      if (should_hurry()) {
        service.request_stop();
        return;
      }
    }
  });
  try {
    return service.finish(should_hurry) ? 0 : kExitFailure;
  } catch (const std::exception& error) {
    // Logged here, since the destructors of a failed GPU may hang.
    log_fatal(fmt::format("facetrackd: {}", error.what()));
    return kExitFailure;
  }
}

}  // namespace

int run_command(const RunOptions& options) {
  never_wait_for_log();
  const StopSignals signals;
  const CaughtSignal hang_up(SIGHUP);
  ExitGuard guard(signals);
  allow_many_descriptors();
  ConfigWatch config_watch(options.config);
  const ServiceSettings settings = settings_for(options);
  std::unique_ptr<ControlServer> unserved = open_control(options.socket);
  const std::unique_ptr<Backend> backend = open_backend(settings.engine, Waiting::kSleep);
  const auto window = settings.preview_window ? PreviewWindow::open() : nullptr;
  Service service(*backend, settings);
  Service::Change first = service.prepare(settings);
  const auto pod = settings.cluster
                       ? std::make_unique<PodDriver>(service, settings, std::move(config_watch))
                       : nullptr;
  Reloader reloader([&] { return reload(options, service, pod.get()); });
  // An edit can come as soon as the outputs have started, and must wait for the cameras' start.
  std::promise<void> started;
  reloader.run([start = started.get_future().share()] { start.wait(); });
  const CameraEditing editing(service, reloader, [&](const FileChanges& changes) {
    return settings_for(options, changes);
  });
  guard.hold();
  service.apply(settings, std::move(first));
  started.set_value();

  // Moved to a later variable, so that it is destroyed before the service and the reloader.
  std::unique_ptr<ControlServer> control = std::move(unserved);
  if (control) {
    control->serve([&](std::string_view request, const ControlServer::Reply& reply) {
      if (request == "status") {
        reply(status_json(service.status()));
      } else if (request == "reload") {
        reloader.request(
            [reply](const ReloadResult& result) { reply(reload_result_json(result)); });
      }
    });
  }

  Notifier notifier;
  Notifier::ready(status_line(service.status()));
  bool is_told_to_stop = false;
  while (!service.pipeline().wait_for(kTick)) {
    if (signals.received() || (window && !show(*window, service.cameras()))) {
      spdlog::info("stopping");
      service.request_stop();
      is_told_to_stop = true;
      break;
    }
    if (hang_up.take()) {
      reloader.request([](const ReloadResult&) {});
    }
    if (pod) {
      pod->poll(reloader);
    }
    if (notifier.is_report_due()) {
      notifier.report_health(status_line(service.status()),
                             service.pipeline().longest_running_work());
    }
  }
  service.pipeline().request_stop();  // or a reload could still add cameras
  Notifier::stopping();
  // The other pods need not wait until the last events are delivered.
  std::jthread leaving = pod ? std::jthread(&PodDriver::leave, pod.get()) : std::jthread();
  const int status = finish(service, [&] { return is_told_to_stop || signals.received(); });
  leaving = {};
  guard.release(status);
  if (DecoderSetupLock::has_any_been_taken()) {
    // The driver closes an ended process's decoders faster than it does for our threads.
    control.reset();
    await_rtsp_teardowns();
    std::_Exit(status);
  }
  return status;
}

}  // namespace facetrackd
