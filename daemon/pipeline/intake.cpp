#include "daemon/pipeline/intake.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace facetrackd {

Intake::Intake(const CameraSettings& camera, std::shared_ptr<const Detector> detector, double phase,
               bool keeps_pictures, Inbox::Lane& lane, IntakeServices services)
    : name_(camera.name),
      is_live_(camera.source.is_live()),
      detector_(std::move(detector)),
      keeps_pictures_(keeps_pictures),
      lane_(lane),
      services_(std::move(services)),
      scans_(camera.detector.rate, is_live_ ? phase : 0) {}

void Intake::on_frame(FeedFrame frame) {
  try {
    accept(std::move(frame));
  } catch (const BackendError&) {
    services_.fail(std::current_exception());
  }
}

void Intake::on_offline(std::string_view reason) {
  services_.inbox.push(lane_, WentOffline{std::string(reason)});
}

void Intake::on_finished(bool failed) {
  services_.inbox.push(lane_, FeedFinished{failed});
}

void Intake::accept(FeedFrame frame) {
  const Size size = frame.picture.size();
  const auto waiting = std::make_shared<WaitingFrame>();
  waiting->stamp = {frame.number, frame.stream_time, frame.arrived, size};
  waiting->luma =
      services_.backend.make_frame(size, [&](GreySpan to) { frame.picture.write_luma(to); });
  if (keeps_pictures_) {
    waiting->picture = std::move(frame.picture);
  }
  waiting->is_scanned = should_scan(frame.stream_time);
  if (waiting->is_scanned) {
    ++scans_in_flight_;
    services_.scanners.submit([this, weak = std::weak_ptr(waiting)] { scan(weak); });
  }
  if (services_.inbox.push(lane_, waiting)) {
    dropped_.add(1);
  }
  if (const std::size_t count = dropped_.take_report(); count > 0) {
    spdlog::warn("camera {}: tracking is behind; frames dropped: {}", name_, count);
  }
}

/// A live camera has one scan at a time, so a slow back end scans less often instead of falling
/// ever further behind.
bool Intake::should_scan(double time) {
  if (!scans_.is_due(time) || (is_live_ && scans_in_flight_ > 0)) {
    return false;
  }
  scans_.pick(time);
  return true;
}

void Intake::scan(const std::weak_ptr<WaitingFrame>& waiting) {
  try {
    // A frame that was discarded at shutdown needs no scan.
    if (const std::shared_ptr<WaitingFrame> frame = waiting.lock()) {
      services_.inbox.complete_scan(lane_, *frame, detector_->detect(*frame->luma));
    }
  } catch (const std::exception&) {
    services_.fail(std::current_exception());
  }
  --scans_in_flight_;
}

}  // namespace facetrackd
