#include "daemon/events/event_publisher.h"

#include <utility>

namespace facetrackd {

EventPublisher::EventPublisher(const CameraSettings& camera, std::shared_ptr<CameraCounter> counter,
                               EventBus& bus, ShotWorkers& shot_workers,
                               const PrivacyPolicy& privacy)
    : camera_(camera.name),
      epoch_(camera.epoch),
      when_full_(camera.source.is_live() ? WhenFull::kDrop : WhenFull::kWait),
      counter_(std::move(counter)),
      bus_(bus),
      shot_workers_(shot_workers),
      shots_(camera, shot_workers, privacy) {
  counter_->lay_out(camera);
  if (camera.update_rate > 0) {
    updates_.emplace(camera.update_rate);
  }
}

void EventPublisher::on_online(const FrameStamp& first) {
  bus_.publish(outgoing(event_of(EventType::kCameraOnline, first, "connected")));
}

void EventPublisher::on_frame(const FrameStamp& stamp, const VideoFrame& picture,
                              const TrackUpdate& update) {
  publish_ends(stamp, update.ended);
  publish_faces(EventType::kTrackStarted, stamp, update.started);
  publish_faces(EventType::kTrackStatic, stamp, update.static_changed);
  publish_passages(stamp, counter_->follow(update, stamp.size, stamp.stream_time));
  publish_shots(stamp, shots_.follow(stamp, picture, update));
  if (updates_ && updates_->is_due(stamp.stream_time)) {
    updates_->pick(stamp.stream_time);
    publish_faces(EventType::kTrackUpdated, stamp, update.visible);
  }
}

void EventPublisher::on_offline(const FrameStamp& last, std::string_view reason,
                                std::span<const EndedTrack> ended) {
  publish_ends(last, ended);
  bus_.publish(outgoing(event_of(EventType::kCameraOffline, last, reason)));
}

Event EventPublisher::event_of(EventType type, const FrameStamp& stamp,
                               std::string_view reason) const {
  return {.type = type,
          .time = stamp.arrived,
          .camera = camera_,
          .epoch = epoch_,
          .frame = stamp.number,
          .stream_time = stamp.stream_time,
          .frame_size = stamp.stored_size,
          .reason = std::string(reason),
          .when_full = when_full_};
}

Event EventPublisher::event_of(EventType type, const FrameStamp& stamp,
                               const TrackedFace& face) const {
  Event event = event_of(type, stamp);
  event.track = TrackFields{face.id, stamp.stored(face.box), face.is_static};
  return event;
}

Event EventPublisher::outgoing(Event event) {
  if (labeller_) {
    labeller_->label(event);
  }
  if (observer_) {
    observer_(event);
  }
  return event;
}

void EventPublisher::publish_faces(EventType type, const FrameStamp& stamp,
                                   std::span<const TrackedFace> faces) {
  for (const TrackedFace& face : faces) {
    bus_.publish(outgoing(event_of(type, stamp, face)));
  }
}

void EventPublisher::publish_passages(const FrameStamp& stamp, std::span<const Passage> passages) {
  for (const Passage& passage : passages) {
    Event event = event_of(EventType::kLineCrossed, stamp, passage.face);
    if (passage.kind == Passage::Kind::kEntered) {
      event.type = EventType::kZoneEntered;
      event.zone = passage.name;
    } else if (passage.kind == Passage::Kind::kLeft) {
      event.type = EventType::kZoneLeft;
      event.zone = passage.name;
      event.dwell = passage.dwell;
      event.reason = passage.reason;
    } else {
      event.line = passage.name;
      event.direction =
          passage.kind == Passage::Kind::kCrossedIn ? Direction::kIn : Direction::kOut;
    }
    bus_.publish(outgoing(std::move(event)));
  }
}

void EventPublisher::publish_shots(const FrameStamp& stamp, const std::vector<DueShot>& shots) {
  for (const DueShot& due : shots) {
    Event event = event_of(EventType::kBestShot, stamp, due.face);
    event.is_final_shot = due.is_final;
    shot_workers_.save(due.best, bus_.publish_with_shot(outgoing(std::move(event))));
  }
}

void EventPublisher::publish_ends(const FrameStamp& stamp, std::span<const EndedTrack> ended) {
  for (const EndedTrack& track : ended) {
    publish_passages(stamp, counter_->end(track));
    publish_shots(stamp, shots_.end(track.face));
    Event event = event_of(EventType::kTrackEnded, stamp, reason_word(track.reason));
    event.track = TrackFields{track.face.id, stamp.stored(track.face.box), track.face.is_static,
                              track.duration};
    bus_.publish(outgoing(std::move(event)));
  }
}

}  // namespace facetrackd
