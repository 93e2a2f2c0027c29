#include "daemon/web/routes/views.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "daemon/video/jpeg.h"

namespace facetrackd::web {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kJpegQuality = 80;
constexpr int kNarrowest = 16;
constexpr Size kSizeUntilKnown{640, 360};
/// No wait is longer, so that the daemon can stop at once.
constexpr auto kLongestWait = 100ms;
constexpr auto kFirstPictureTimeout = 3s;
constexpr auto kRepeatInterval = 1s;

Size shrunk(Size frame, int most_width) {
  frame = frame.area() > 0 ? frame : kSizeUntilKnown;
  const int width = std::min(frame.width, most_width);
  return {width, std::max(1, (frame.height * width + frame.width / 2) / frame.width)};
}

}  // namespace

Views::Style::Style(const Request& request)
    : most_width(request.whole("width", kNarrowest, kMaxImageSide, kMaxImageSide)),
      has_overlay(request.whole("overlay", 0, 1, 1) == 1),
      has_heading(request.whole("heading", 0, 1, 1) == 1),
      shows_scanned_areas(request.whole("scanned", 0, 1, 0) == 1) {}

void Views::check_privacy(const RunningCamera& camera) const {
  if (privacy_->views_of(camera.settings.name) == Pictures::kNone) {
    throw Refusal(403, "this camera's privacy.pictures is none");
  }
}

Reply Views::still(const RunningCamera& camera, const Request& request) {
  check_privacy(camera);
  const Style style(request);
  const std::shared_ptr<void> slot = stills_.take();
  for (const Clock::time_point deadline = Clock::now() + kFirstPictureTimeout;
       camera.view->await_picture(0, kLongestWait) == 0;) {
    if (camera.monitor->health().state == CameraState::kOffline || Clock::now() > deadline ||
        !request.is_connected()) {
      throw Refusal(503, "the camera gives no pictures");
    }
  }
  return {.type = "image/jpeg", .body = encode(camera, style)};
}

Reply Views::video(const RunningCamera& camera, const Request& request) {
  check_privacy(camera);
  return {.type = "multipart/x-mixed-replace; boundary=frame",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = [this, playback = Playback{camera.settings.name, Style(request),
                                               request.whole("fps", 1, 60, 10)}]() mutable {
            return next_part(playback);
          }};
}

/// Each picture is followed by the boundary at once, since a browser shows it only then.
std::optional<std::string> Views::next_part(Playback& playback) {
  if (!playback.sent_at) {
    playback.sent_at = playback.due = Clock::now();
    return "--frame\r\n";
  }
  const std::shared_ptr<const RunningCamera> camera = cameras_->find(playback.camera);
  if (!camera || privacy_->views_of(playback.camera) == Pictures::kNone) {
    return std::nullopt;
  }
  if (Clock::now() < playback.due) {
    std::this_thread::sleep_until(std::min(playback.due, Clock::now() + kLongestWait));
    return "";
  }
  const std::int64_t latest = camera->view->await_picture(playback.last_frame, kLongestWait);
  const Clock::time_point now = Clock::now();
  if (std::exchange(playback.last_frame, latest) == latest &&
      now - playback.sent_at.value_or(now) <= kRepeatInterval) {
    return "";
  }
  playback.sent_at = now;
  playback.due = std::max(playback.due + Clock::duration(1s) / playback.frame_rate, now);
  const std::string jpeg = encode(*camera, playback.style);
  return fmt::format("Content-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n--frame\r\n",
                     jpeg.size(), jpeg);
}

std::string Views::encode(const RunningCamera& camera, const Style& style) {
  const std::scoped_lock slot(encoding_slots_[encodings_++ % encoding_slots_.size()]);
  PreviewTile tile = camera.tile();
  ColourImage picture(shrunk(tile.scene.frame_size, style.most_width));
  tile.scene.has_heading = style.has_overlay && style.has_heading;
  tile.scene.shows_scanned_areas = style.shows_scanned_areas;
  if (!style.has_overlay) {
    tile.scene.tracks.clear();
    tile.scene.counts = {};
  }
  draw_tile(tile, picture.span());
  return encode_jpeg(picture.view(), kJpegQuality);
}

}  // namespace facetrackd::web
