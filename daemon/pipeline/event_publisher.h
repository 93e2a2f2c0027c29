#pragma once

#include <optional>
#include <string>

#include "daemon/outputs/event_bus.h"
#include "daemon/pipeline/cadence.h"
#include "daemon/pipeline/camera_listener.h"

namespace facetrackd {

/// Turns what happens to one camera into events.
class EventPublisher final : public CameraListener {
 public:
  /// The bus must outlive this.
  EventPublisher(const CameraSettings& camera, EventBus& bus);

  void on_online(const FrameStamp& first) override;
  void on_frame(const FrameStamp& stamp, const VideoFrame& picture,
                const TrackUpdate& update) override;
  void on_offline(const FrameStamp& last, std::string_view reason,
                  std::span<const EndedTrack> ended) override;

 private:
  void publish(EventType type, const FrameStamp& stamp, const std::optional<TrackFields>& track,
               std::string_view reason = {});
  void publish_ends(const FrameStamp& stamp, std::span<const EndedTrack> ended);

  std::string camera_;
  WhenFull when_full_;
  EventBus& bus_;
  std::optional<Cadence> updates_;
};

}  // namespace facetrackd
