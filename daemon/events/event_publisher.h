#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/events/camera_counter.h"
#include "daemon/events/event_bus.h"
#include "daemon/events/recording_labeller.h"
#include "daemon/pictures/shots/shot_selector.h"
#include "daemon/pipeline/camera_listener.h"
#include "scanning/frame_sampler.h"

namespace facetrackd {

/// Turns what happens to one camera into events.
class EventPublisher final : public CameraListener {
 public:
  /// The bus, the workers and the policy must outlive this.
  EventPublisher(const CameraSettings& camera, std::shared_ptr<CameraCounter> counter,
                 EventBus& bus, ShotWorkers& shot_workers, const PrivacyPolicy& privacy);

  /// Call it before the first frame, if the source is a recording.
  void label_as(Recording recording) { labeller_.emplace(std::move(recording)); }

  /// Call it before the first frame. The observer gets each event at once, ahead of the bus.
  void observe(std::function<void(const Event&)> observer) { observer_ = std::move(observer); }

  bool wants_pictures_of_faces() const override { return shots_.wants_pictures(); }
  bool is_ready_for_more() const override { return bus_.has_room(camera_) && shots_.has_room(); }
  void on_online(const FrameStamp& first) override;
  void on_frame(const FrameStamp& stamp, const VideoFrame& picture,
                const TrackUpdate& update) override;
  void on_offline(const FrameStamp& last, std::string_view reason,
                  std::span<const EndedTrack> ended) override;

 private:
  Event event_of(EventType type, const FrameStamp& stamp, std::string_view reason = {}) const;
  Event event_of(EventType type, const FrameStamp& stamp, const TrackedFace& face) const;
  /// Labels the event, and shows it to the observer.
  Event outgoing(Event event);
  void publish_faces(EventType type, const FrameStamp& stamp, std::span<const TrackedFace> faces);
  void publish_passages(const FrameStamp& stamp, std::span<const Passage> passages);
  void publish_shots(const FrameStamp& stamp, const std::vector<DueShot>& shots);
  void publish_ends(const FrameStamp& stamp, std::span<const EndedTrack> ended);

  std::string camera_;
  std::int64_t epoch_;
  WhenFull when_full_;
  std::shared_ptr<CameraCounter> counter_;
  EventBus& bus_;
  ShotWorkers& shot_workers_;
  ShotSelector shots_;
  std::optional<FrameSampler> updates_;
  std::optional<RecordingLabeller> labeller_;
  std::function<void(const Event&)> observer_;
};

}  // namespace facetrackd
