#include "daemon/pipeline/intake.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace facetrackd {
namespace {

// Signs of overload, which come well before a frame has to be dropped.
constexpr std::chrono::milliseconds kLongestWaitForScan(100);
constexpr std::chrono::milliseconds kLongestDecoding(400);

/// In scans a second.
double load_per_pixel(const DetectorSettings& detector) {
  constexpr double kUsualFrameRate = 25;
  constexpr double kDecodingLoad = 10;
  return kDecodingLoad +
         std::min(detector.rate, kUsualFrameRate) * static_cast<double>(detector.models.size());
}

}  // namespace

Intake::Intake(const CameraSettings& camera, std::shared_ptr<const Detector> detector, double phase,
               Inbox::Lane& lane, CameraMonitor& monitor, IntakeServices services)
    : name_(camera.name),
      is_live_(camera.source.is_live()),
      detector_(std::move(detector)),
      lane_(lane),
      monitor_(monitor),
      before_(lane.tracking().progress()),
      keeps_pictures_(lane.tracking().wants_pictures()),
      services_(std::move(services)),
      load_per_pixel_(load_per_pixel(camera.detector)),
      scans_(camera.detector.rate, is_live_ ? phase : 0) {}

std::shared_ptr<Inlet> Intake::inlet(Size size) {
  constexpr Size kUsualSize{1920, 1080};
  try {
    if (!inlet_) {
      const auto pixels = static_cast<double>((size.area() > 0 ? size : kUsualSize).area());
      inlet_ = services_.backend.open_inlet(load_per_pixel_ * pixels);
    }
  } catch (const BackendError&) {
    // The feed would take it for the camera's fault, and try for ever.
    services_.fail(std::current_exception());
    throw;
  }
  return inlet_;
}

void Intake::on_software_decoding(std::string_view kind) {
  if (!std::exchange(has_told_of_software_, true)) {
    spdlog::warn("camera {}: NVDEC cannot decode {} here, so the CPU does", name_, kind);
  }
}

void Intake::on_frame(FeedFrame frame) {
  try {
    accept(std::move(frame));
  } catch (const BackendError&) {
    services_.fail(std::current_exception());
  }
}

void Intake::on_failure(SourceFault fault, const std::string& message) {
  monitor_.note_failure(reason_word(fault), message);
}

void Intake::on_offline(std::string_view reason) {
  inlet_.reset();
  services_.inbox.push(lane_, WentOffline{std::string(reason)});
}

void Intake::on_finished(bool failed) {
  services_.inbox.push(lane_, FeedFinished{failed, "error"});
  has_finished_ = true;
}

void Intake::accept(FeedFrame frame) {
  // Here, since a tracking thread that waited would hold up other cameras and any reload.
  while (!is_live_ && !lane_.tracking().is_ready_for_more() && !services_.inbox.is_closed(lane_)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const Size size = frame.picture.size();
  const auto waiting = std::make_shared<WaitingFrame>();
  {
    const WorkWatch::Work upload(services_.work);
    waiting->luma = frame.picture.luma_through(*inlet(size));
  }
  waiting->stamp = {.number = before_.frame + frame.number,
                    .stream_time = on_timeline(frame.stream_time),
                    .arrived = frame.arrived,
                    .size = size,
                    .is_scanned = should_scan(frame.stream_time),
                    .is_from_nvdec = frame.picture.is_on_gpu()};
  if (std::exchange(keeps_pictures_, lane_.tracking().wants_pictures())) {
    waiting->picture = std::move(frame.picture);
  }
  if (waiting->stamp.is_scanned) {
    ++scans_in_flight_;
    services_.scanners.submit([this, weak = std::weak_ptr(waiting),
                               asked = ScanGovernor::Clock::now()] { scan(weak, asked); });
  }
  const Inbox::Pushed pushed = services_.inbox.push(lane_, waiting);
  if (is_live_) {
    services_.governor.report(frame.backlog > kLongestDecoding ||
                              pushed.waiting > Inbox::kLaneCapacity / 2);
  }
  if (const int lost = frame.skipped + (pushed.lost_a_frame ? 1 : 0); lost > 0) {
    dropped_.add(lost);
    monitor_.note_drops(lost);
  }
  if (const std::size_t count = dropped_.take_report(); count > 0) {
    spdlog::warn("camera {}: cannot keep up; frames dropped: {}", name_, count);
  }
}

/// A change of settings takes the time it took, as an outage does.
double Intake::on_timeline(double feed_time) {
  if (!time_offset_) {
    const std::chrono::duration<double> gap = std::chrono::steady_clock::now() - before_.at;
    time_offset_ = before_.frame == 0 ? 0 : before_.stream_time + gap.count();
  }
  return *time_offset_ + feed_time;
}

/// A live camera has one scan at a time, so a slow back end scans less often instead of falling
/// ever further behind.
bool Intake::should_scan(double time) {
  if (!scans_.is_due(time) || (is_live_ && scans_in_flight_ > 0)) {
    return false;
  }
  scans_.pick(time, is_live_ ? services_.governor.stretch() : 1);
  return true;
}

void Intake::scan(const std::weak_ptr<WaitingFrame>& waiting,
                  ScanGovernor::Clock::time_point asked) {
  if (is_live_) {
    services_.governor.report(ScanGovernor::Clock::now() - asked > kLongestWaitForScan);
  }
  try {
    // A frame that was discarded at shutdown needs no scan.
    if (const std::shared_ptr<WaitingFrame> frame = waiting.lock()) {
      const WorkWatch::Work scanning(services_.work);
      services_.inbox.complete_scan(lane_, *frame, detector_->detect(*frame->luma));
    }
  } catch (const std::exception&) {
    services_.fail(std::current_exception());
  }
  --scans_in_flight_;
}

}  // namespace facetrackd
