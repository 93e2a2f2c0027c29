#include <fmt/format.h>

#include <cstdlib>
#include <initializer_list>
#include <random>

#include "tests/config/config_fixture.h"

namespace facetrackd {
namespace {

using testing::HasSubstr;
using testing::Not;

class Refusal : public test::ConfigTest {
 protected:
  struct Case {
    std::string yaml;
    std::string message;
  };

  void expect_messages(std::initializer_list<Case> cases) const {
    for (const auto& [yaml, message] : cases) {
      EXPECT_THAT(refusal(yaml), HasSubstr(message)) << yaml.substr(0, 400);
    }
  }
};

TEST_F(Refusal, ListsEveryMistakeInTheOrderOfTheFile) {
  EXPECT_EQ(refusal(door_with("    loop: true\n"
                              "    titel: Door\n"
                              "backend: cdua\n"
                              "detector:\n"
                              "  rate: 0\n"
                              "  rate: 1\n")),
            "c.yaml:4: cameras.door.loop: applies only to a file, but this source is a URL\n"
            "c.yaml:5: cameras.door.titel: unknown key; did you mean title?\n"
            "c.yaml:6: backend: expected one of auto, cuda, opencl, cpu, reference, not \"cdua\"; "
            "did you mean "
            "cuda?\n"
            "c.yaml:8: detector.rate: expected a number from 0.01 to 1000, or every, not \"0\"\n"
            "c.yaml:9: detector.rate: given twice; the first is on line 8");
}

TEST_F(Refusal, UnknownKeysGetTheListOfKnownOnes) {
  expect_messages({
      {door_with("recording: {days: 3}"), ":4: recording: unknown key; the keys here are clus"},
      {door_with("    audio:\n"), ":4: cameras.door.audio: unknown key"},
      {door_with("outputs:\n  email: {}"),
       ":5: outputs.email: unknown key; the keys here are shots"},
  });
}

TEST_F(Refusal, BadValuesGetTheAllowedOnes) {
  expect_messages({
      {door_with("threads: 2.5"), "threads: expected a whole number from 0 to 1024, not \"2.5\""},
      {door_with("threads: 99999999999"), "threads: expected a whole number"},
      {door_with("detector:\n  scale_factor: 1,2"), "from 1.001 to 10, not \"1,2\""},
      {door_with("detector: {scale_factor: nan}"), "scale_factor: expected a number"},
      {door_with("detector: {rate: inf}"), "rate: expected a number"},
      {door_with("detector: {rate: [1, 2]}"), "rate: expected a single value, not a list"},
      {door_with("detector: {max_size: 20}"), "max_size (20) is less than min_size (32)"},
      {door_with("    detector: {min_size: 90}\ndetector: {max_size: 80}"),
       ":4: cameras.door.detector.min_size: max_size (80)"},
      {door_with("tracker: {lost_timeout: 2s}"), "lost_timeout: expected a number from 0 to 600"},
      {door_with("preview: true"), "preview: expected a section"},
      {door_with("preview: {window: maybe}"), "expected true or false"},
      {door_with("instance: ''"), "instance: must not be empty"},
      {door_with(R"(instance: "a\0")"), "instance: holds a NUL"},
      {door_with("instance: ${FACETRACKD_UNSET}"), "variable FACETRACKD_UNSET is not set"},
      {door_with("instance: ${A:-b}"), "a variable is written ${NAME}"},
      {door_with("outputs: {events: {event_types: []}}"), "event_types: the list is empty"},
      {door_with("outputs:\n events:\n  event_types:\n  - track_ended\n  - doorbell"),
       ":8: outputs.events.event_types: expected one of track_started, "},
      {door_with("outputs: {events: {cameras: [dor]}}"), "did you mean door?"},
  });
}

TEST_F(Refusal, CamerasMustBeComplete) {
  expect_messages({
      {"", ":1: the key cameras is missing"},
      {"cameras:\n", ":1: cameras: name at least one camera"},
      {"cameras:\n  - source: 0", ":1: cameras: expected a section"},
      {"cameras:\n  a:\n    title: A", ":2: cameras.a: needs a source"},
      {"cameras:\n  front door: {source: 0}", ":2: cameras.front...: a camera's name has only"},
      {door_with("    password: x"), ":4: cameras.door.password: needs the key username"},
      {door_with("    username: u\n    password: x\n    password_file: c.yaml"), "not both"},
      {"cameras: {a: {source: 'rtsp://u:p@h/', username: v}}", "the URL holds a login too"},
  });
}

TEST_F(Refusal, KeysMustSuitTheSource) {
  expect_messages({
      {"cameras: {a: {source: c.yaml, capture: {width: 1}}}",
       "a.capture: applies only to a device"},
      {"cameras: {a: {username: u, source: 0}}", "a.username: applies only to a URL"},
      {"cameras: {a: {source: 'gst: x', pace: true}}", "this source is a GStreamer pipeline"},
  });
  EXPECT_THAT(refusal("cameras: {a: {source: 'rtps://h', username: u}}"),
              Not(HasSubstr("username")));
}

TEST_F(Refusal, NamedFilesAreChecked) {
  folder.write("cut.xml", "<opencv_storage><cascade>");
  folder.write("two.secret", "a\nb\n");
  expect_messages({
      {"cameras: {a: {source: absent.mp4}}", "cameras.a.source: absent.mp4: No such file"},
      {"cameras: {a: {source: .}}", "is a folder"},
      {door_with("detector: {model: cut.xml}"), ":4: detector.model: cut.xml:"},
      {door_with("detector: {model: frontal}"), "frontalface_alt2"},
      {door_with("    password_file: absent"), "password_file: cannot be read: No such file"},
      {door_with("    password_file: ."), "password_file: cannot be read: Is a directory"},
      {door_with("    password_file: two.secret"), "as one line"},
      {door_with("outputs: {events: {file: no/e.jsonl}}"), "no/e.jsonl: its folder does not exist"},
  });
  EXPECT_THAT([&] { load_service_settings(folder.path() / "absent.yaml"); },
              testing::ThrowsMessage<ConfigError>(HasSubstr("absent.yaml: cannot be read")));
}

TEST_F(Refusal, AMissingSpaceIsFoundWhereverItStands) {
  const std::string start = "cameras:\n  a:\n    source: 0\n    capture:\n";
  const std::string hint = ": put a space after the colon";
  expect_messages({
      {start + "      width:480\n", ":5: cameras.a.capture.width" + hint},
      {start + "      width:480\n      height: 360\n", ":5: width" + hint},
      {start + "      height: 360\n      width:480\n", ":6: cameras.a.capture.width..." + hint},
      {start + "      height: 360\n      width:480\n      fps: 5\n", ":6: width" + hint},
      {start + "      {width:480, height: 360}\n", ":5: cameras.a.capture.width..." + hint},
  });
}

TEST_F(Refusal, YamlTrapsAreExplained) {
  expect_messages({
      {"cameras:\n\ta:\n\t\tsource: 0\n", ":3: source: indented with a tab"},
      {"```yaml\n" + door_with("threads:\u00A0many\n```"), ":5: threads: expected"},
      {door_with("backend: \uFF43\uFF50\uFF55"), "characters beyond ASCII"},
      {std::string("\xFF\xFE\x63\0", 4), "save it as UTF-8"},
      {door_with("    title: \"Door\nthreads: 1\n"), ":4: a quote that opens here"},
      {door_with("    password: #abc"), ":4: cameras.door.password: has no value; put quotes"},
      {door_with("    password: !abc def"), ":4: cameras.door.password: put quotes"},
      {door_with("  door: {source: 0}"), ":4: cameras.door: given twice; the first is on line 2"},
      {door_with("---\nthreads: 1"), ":5: a second YAML document"},
      {door_with("    <<: 1"), ":4: cameras.door: << needs a section's alias"},
      {"cameras:\n  a:\n    source: gst: x\n", ":3: not valid YAML"},
      {",", ":1: not valid YAML"},
  });
}

TEST_F(Refusal, SizeNestingAndAliasesAreBounded) {
  std::string doubling = "a0: &a0 x\n";
  std::string chain = doubling;
  for (int i = 1; i < 100; ++i) {
    doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    chain += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  expect_messages({
      {door_with(std::string(1 << 20, '#')), "larger than the limit of 1024 KiB"},
      {"a: " + std::string(10'000, '['), "nested more than 32 deep"},
      {chain, "nested more than 32 deep"},
      {doubling, "more than 200000 values"},
      {"cameras: &all {a: *all}", "an alias cannot stand inside its own anchor"},
  });
}

TEST_F(Refusal, NeverRepeatsASecret) {
  setenv("FACETRACKD_TEST_SECRET", "hunter2", 1);
  for (const std::string& yaml : {
           door_with("    password:hunter2\n"),
           door_with("    password:hunter2\n    title: x\n"),
           door_with("    password hunter2\n"),
           door_with("    pasword: hunter2\n"),
           door_with("    password: *hunter2\n"),
           door_with("    password: !hunter2\n"),
           door_with("    password: {hunter2: 1, hunter2: 2}\n"),
           door_with("    password: a${hunter2}\n"),
           door_with("    password: a${hunter2\n"),
           door_with("    password_file: hunter2\n"),
           door_with("    rtsp://u:hunter2@h/\n"),
           door_with("threads: ${FACETRACKD_TEST_SECRET}"),
           door_with("backend: rtsp://u:hunter2@h/"),
           door_with("detector: {model: 'https://h/m.xml?key=hunter2'}"),
           door_with("outputs: {events: {file: 'https://u:hunter2@h/e'}}"),
           std::string("cameras: {a: {source: 'rtsp://h', username: u, password: a,hunter2}}"),
           std::string("cameras: {a: {source: 'rtps://u:hunter2@h/'}}"),
           std::string("cameras: {a: {source: 'rtsp:/u:hunter2@h/'}}"),
           std::string("cameras: {a: {source: 'h/stream?hunter2'}}"),
           std::string("cameras: {a: 'rtsp://u:hunter2@h/'}"),
           std::string("cameras: {'rtsp://u:hunter2@h/': {}}\noutputs: {events: {cameras: x}}"),
       }) {
    EXPECT_THAT(refusal(yaml), testing::AllOf(HasSubstr("c.yaml:"), Not(HasSubstr("hunter2"))));
  }
}

TEST_F(Refusal, DamageOnlyEverGivesAConfigError) {
  const std::string good = R"(detector: &d {model: lbp_frontalface, rate: every}
cameras:
  a: &a
    source: "rtsp://camera.example/"
    detector: *d
  b: {<<: *a, title: 'B'}
outputs:
  events:
    cameras: [a, b]
)";
  constexpr std::string_view kSigns = ":-?,[]{}#&*!|>'\"%@$\\ \t\n\xFF";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat
  for (int round = 0; round < 300; ++round) {
    std::string yaml = good;
    for (int edits = 0; edits <= round % 3; ++edits) {
      yaml[random() % yaml.size()] = kSigns[random() % kSigns.size()];
    }
    EXPECT_THAT(refusal(yaml), testing::AnyOf("accepted", testing::StartsWith("c.yaml:"))) << yaml;
  }
}

}  // namespace
}  // namespace facetrackd
