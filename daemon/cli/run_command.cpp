#include <spdlog/spdlog.h>

#include <memory>

#include "config/load.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/standard_output.h"
#include "daemon/cli/stop_signals.h"
#include "daemon/outputs/preview_window.h"
#include "daemon/pipeline/event_publisher.h"
#include "daemon/pipeline/live_view.h"
#include "daemon/pipeline/open_backend.h"
#include "daemon/pipeline/pipeline.h"

namespace facetrackd {
namespace {

using Views = std::vector<std::shared_ptr<LiveView>>;

Settings settings_for(const RunOptions& options) {
  if (options.config.empty() && options.sources.empty()) {
    throw UsageError("run needs -c FILE or a SOURCE; see facetrackd run --help");
  }
  Settings settings = options.config.empty() ? settings_for_sources(options.sources)
                                             : load_settings(options.config);
  settings.engine = options.engine.over(settings.engine);
  settings.preview_window |= options.preview;
  for (CameraSettings& camera : settings.cameras) {
    camera.source.pace |= options.pace && camera.source.kind == SourceKind::kFile;
  }
  return settings;
}

/// False once the user has closed the window.
bool show(PreviewWindow& window, const Views& views) {
  std::vector<PreviewTile> tiles;
  tiles.reserve(views.size());
  for (const auto& view : views) {
    tiles.push_back(view->tile());
  }
  return window.show(tiles);
}

}  // namespace

int run_command(const RunOptions& options) {
  const StopSignals signals;
  const Settings settings = settings_for(options);
  const std::unique_ptr<Backend> backend = open_backend(settings.engine, Waiting::kSleep);
  std::optional<EventWriter> events;
  if (settings.events) {
    events.emplace(settings.instance, *settings.events);
  }
  const auto window = settings.preview_window ? PreviewWindow::open() : nullptr;

  Views views;
  std::vector<PipelineCamera> cameras;
  for (const CameraSettings& camera : settings.cameras) {
    CameraListeners listeners;
    if (events) {
      listeners.push_back(std::make_shared<EventPublisher>(camera, *events));
    }
    if (window) {
      views.push_back(std::make_shared<LiveView>(camera.title, LiveView::Clock::kWall));
      listeners.push_back(views.back());
    }
    cameras.push_back({camera, std::move(listeners)});
  }

  Pipeline pipeline(*backend, std::move(cameras));
  constexpr std::chrono::milliseconds kPreviewInterval(25);
  while (!pipeline.wait_for(kPreviewInterval)) {
    if (signals.received() || (window && !show(*window, views))) {
      spdlog::info("stopping");
      if (events) {
        events->stop_waiting();
      }
      pipeline.request_stop();
      break;
    }
  }
  const bool cameras_fine = pipeline.finish();
  const bool events_fine = !events || events->finish();
  return cameras_fine && events_fine ? 0 : kExitFailure;
}

int check_command(const std::filesystem::path& config) {
  const std::size_t cameras = load_settings(config).cameras.size();
  write_results(fmt::format("{}: valid, with {} camera{}\n", config.string(), cameras,
                            cameras == 1 ? "" : "s"));
  return 0;
}

}  // namespace facetrackd
