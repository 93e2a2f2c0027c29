#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "daemon/status/running_cameras.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

/// Serves the cameras' views as JPEG, a few at a time. Thread-safe; both calls throw Refusal.
class Views {
 public:
  Views(std::shared_ptr<const RunningCameras> cameras, std::shared_ptr<const PrivacyPolicy> privacy)
      : cameras_(std::move(cameras)), privacy_(std::move(privacy)) {}

  Reply still(const RunningCamera& camera, const Request& request);

  /// It follows the camera through outages and reloads, and must end before this goes.
  Reply video(const RunningCamera& camera, const Request& request);

 private:
  struct Style {
    explicit Style(const Request& request);

    int most_width;
    bool has_overlay;
    bool has_heading;
    bool shows_scanned_areas;
  };

  struct Playback {
    std::string camera;
    Style style;
    int frame_rate;
    std::int64_t last_frame = 0;
    std::optional<std::chrono::steady_clock::time_point> sent_at;
    std::chrono::steady_clock::time_point due;
  };

  void check_privacy(const RunningCamera& camera) const;
  std::string encode(const RunningCamera& camera, const Style& style);
  std::optional<std::string> next_part(Playback& playback);

  const std::shared_ptr<const RunningCameras> cameras_;
  const std::shared_ptr<const PrivacyPolicy> privacy_;
  ConcurrencyLimit stills_{32, "requests for pictures"};
  std::array<std::mutex, 4> encoding_slots_;  ///< so that only so many pictures are made at once
  std::atomic<unsigned> encodings_ = 0;
};

}  // namespace facetrackd::web
