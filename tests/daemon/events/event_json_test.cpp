#include "daemon/events/event.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.h"

namespace facetrackd {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

Event track_ended() {
  return {.type = EventType::kTrackEnded,
          .time = std::chrono::sys_days(2026y / 12 / 25) + 7h + 119'600us,
          .camera = "door",
          .frame = 812,
          .stream_time = 32.44004,
          .frame_size = {1920, 1080},
          .track = TrackFields{7, {412, 188, 96, 97}, false, 0.1 + 0.2, "r-door-7"},
          .reason = "lost",
          .id = "r-1",
          .instance = "shop-1"};
}

TEST(EventJson, WritesTheFieldsInTheirOrder) {
  EXPECT_EQ(event_json(track_ended()),
            R"({"v":1,"id":"r-1","event_type":"track_ended",)"
            R"("time":"2026-12-25T07:00:00.120Z","instance":"shop-1","camera":"door",)"
            R"("frame":812,"stream_time":32.44,"frame_size":[1920,1080],"track":7,)"
            R"("track_uid":"r-door-7","box":[412,188,96,97],"static":false,"reason":"lost",)"
            R"("duration":0.3})");
}

TEST(EventJson, ACameraEventHasNoTrackFields) {
  const Event event{.type = EventType::kCameraOffline, .camera = "door", .reason = "timeout"};
  EXPECT_THAT(
      event_json(event),
      testing::EndsWith(R"("frame":0,"stream_time":0.0,"frame_size":[0,0],"reason":"timeout"})"));
}

TEST(EventJson, RoundingCarriesIntoTheDate) {
  const Event event{.time = std::chrono::sys_days(2027y / 1 / 1) - 300us};
  EXPECT_EQ(json::parse(event_json(event))["time"], "2027-01-01T00:00:00.000Z");
}

TEST(EventJson, AnyTextGivesOneLineOfJson) {
  const std::string line = event_json({.instance = "a\xFF\n\"b"});
  EXPECT_EQ(line.find('\n'), std::string::npos);
  EXPECT_EQ(json::parse(line)["instance"], "a\uFFFD\n\"b");
}

TEST(EventSchema, DescribesEveryTypeAndField) {
  const json properties =
      json::parse(test::read_file(FACETRACKD_ROOT "/docs/events.schema.json"))["properties"];
  json types;
  for (const auto& [name, type] : kEventTypeNames) {
    types.push_back(name);
  }
  EXPECT_EQ(properties["event_type"]["enum"], types);
  Event everything = track_ended();
  everything.zone = everything.line = "till";
  everything.direction = Direction::kIn;
  everything.dwell = 1;
  everything.epoch = 1;
  everything.file = "monday.mp4";
  everything.shot = std::make_shared<Shot>();
  json event = json::parse(event_json(everything));
  event["jpeg"] = "which a webhook adds";
  EXPECT_EQ(properties.size(), event.size());
  for (const auto& field : event.items()) {
    EXPECT_TRUE(properties.contains(field.key())) << field.key();
  }
}

}  // namespace
}  // namespace facetrackd
