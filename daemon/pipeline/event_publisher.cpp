#include "daemon/pipeline/event_publisher.h"

namespace facetrackd {
namespace {

TrackFields fields_of(const TrackedFace& face) {
  return {.id = face.id, .box = face.box, .is_static = face.is_static};
}

}  // namespace

EventPublisher::EventPublisher(const CameraSettings& camera, EventBus& bus)
    : camera_(camera.name),
      when_full_(camera.source.is_live() ? WhenFull::kDrop : WhenFull::kWait),
      bus_(bus) {
  if (camera.update_rate > 0) {
    updates_.emplace(camera.update_rate);
  }
}

void EventPublisher::on_online(const FrameStamp& first) {
  publish(EventType::kCameraOnline, first, std::nullopt, "connected");
}

void EventPublisher::on_frame(const FrameStamp& stamp, const VideoFrame& /*picture*/,
                              const TrackUpdate& update) {
  publish_ends(stamp, update.ended);
  for (const TrackedFace& face : update.started) {
    publish(EventType::kTrackStarted, stamp, fields_of(face));
  }
  for (const TrackedFace& face : update.static_changed) {
    publish(EventType::kTrackStatic, stamp, fields_of(face));
  }
  if (updates_ && updates_->is_due(stamp.stream_time)) {
    updates_->pick(stamp.stream_time);
    for (const TrackedFace& face : update.visible) {
      publish(EventType::kTrackUpdated, stamp, fields_of(face));
    }
  }
}

void EventPublisher::on_offline(const FrameStamp& last, std::string_view reason,
                                std::span<const EndedTrack> ended) {
  publish_ends(last, ended);
  publish(EventType::kCameraOffline, last, std::nullopt, reason);
}

void EventPublisher::publish_ends(const FrameStamp& stamp, std::span<const EndedTrack> ended) {
  for (const EndedTrack& track : ended) {
    TrackFields fields = fields_of(track.face);
    fields.duration = track.duration;
    publish(EventType::kTrackEnded, stamp, fields, reason_word(track.reason));
  }
}

void EventPublisher::publish(EventType type, const FrameStamp& stamp,
                             const std::optional<TrackFields>& track, std::string_view reason) {
  bus_.publish({type, stamp.arrived, camera_, stamp.number, stamp.stream_time, stamp.size, track,
                std::string(reason)},
               when_full_);
}

}  // namespace facetrackd
