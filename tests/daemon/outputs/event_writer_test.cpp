#include "daemon/outputs/event_writer.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <future>
#include <numeric>
#include <sstream>

#include <nlohmann/json.hpp>

#include "daemon/outputs/loss_counter.h"
#include "tests/daemon/outputs/captured_log.h"
#include "tests/support/files.h"

namespace facetrackd {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;

/// Several times what a pipe and the small queue hold together.
constexpr int kFlood = 3000;
constexpr std::size_t kSmallQueue = 8;

void publish_frames(EventWriter& writer, int count, WhenFull when_full) {
  for (int frame = 1; frame <= count; ++frame) {
    writer.publish({.camera = "door", .frame = frame}, when_full);
  }
}

/// Throws unless every line is whole.
std::vector<int> frames_in(const std::string& lines) {
  EXPECT_TRUE(lines.empty() || lines.back() == '\n');
  std::vector<int> frames;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    frames.push_back(nlohmann::json::parse(line)["frame"]);
  }
  return frames;
}

std::vector<int> frames_up_to(int last) {
  std::vector<int> frames(last);
  std::iota(frames.begin(), frames.end(), 1);
  return frames;
}

template <typename Condition>
bool eventually(Condition condition) {
  for (int tries = 0; tries < 6000 && !condition(); ++tries) {
    std::this_thread::sleep_for(5ms);
  }
  return condition();
}

/// Stands in for a full disk while it lives.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

class EventWriterTest : public testing::Test {
 protected:
  EventWriterTest() { std::signal(SIGPIPE, SIG_IGN); }

  /// Turns `file` into a pipe whose reader never reads.
  auto stuck_reader() const {
    mkfifo(file.c_str(), 0600);
    const auto close = [](FILE* stream) { std::fclose(stream); };
    return std::unique_ptr<FILE, decltype(close)>(
        fdopen(open(file.c_str(), O_RDONLY | O_NONBLOCK), "r"));
  }

  test::CapturedLog log;
  test::ScratchFolder folder;
  fs::path file = folder.path() / "events.jsonl";
};

TEST_F(EventWriterTest, AnEventIsWrittenWithoutWaitingForMore) {
  umask(022);
  EventWriter writer("x", {file});
  publish_frames(writer, 1, WhenFull::kDrop);
  EXPECT_TRUE(eventually([&] { return test::read_file(file).ends_with("}\n"); }));
  EXPECT_EQ(fs::status(file).permissions(), static_cast<fs::perms>(0640));
}

TEST_F(EventWriterTest, AppendsOnALineOfItsOwn) {
  for (const char* before : {"old\n", "old"}) {
    folder.write("events.jsonl", before);
    {
      EventWriter writer("x", {file});
      publish_frames(writer, 2, WhenFull::kDrop);
    }
    const std::string after = test::read_file(file);
    ASSERT_THAT(after, testing::StartsWith("old\n"));
    EXPECT_THAT(frames_in(after.substr(4)), ElementsAre(1, 2));
  }
}

TEST_F(EventWriterTest, ADashIsStandardOutput) {
  testing::internal::CaptureStdout();
  EventWriter writer("x", {});
  publish_frames(writer, 2, WhenFull::kDrop);
  writer.finish();
  EXPECT_THAT(frames_in(testing::internal::GetCapturedStdout()), ElementsAre(1, 2));
}

TEST_F(EventWriterTest, AnEventMustPassBothFilters) {
  EventWriter writer("x", {file, {{EventType::kTrackEnded}, {"door"}}});
  writer.publish({.type = EventType::kTrackEnded, .camera = "yard", .frame = 1}, WhenFull::kDrop);
  writer.publish({.type = EventType::kTrackEnded, .camera = "door", .frame = 2}, WhenFull::kDrop);
  writer.publish({.type = EventType::kTrackStarted, .camera = "door", .frame = 3}, WhenFull::kDrop);
  EXPECT_TRUE(writer.finish());
  EXPECT_THAT(frames_in(test::read_file(file)), ElementsAre(2));
}

TEST_F(EventWriterTest, WaitingLosesNothingToALateReader) {
  mkfifo(file.c_str(), 0600);
  auto published = std::async(std::launch::async, [&] {
    EventWriter writer("x", {file}, kSmallQueue);
    publish_frames(writer, kFlood, WhenFull::kWait);
    return writer.finish();
  });
  EXPECT_EQ(published.wait_for(100ms), std::future_status::timeout);
  EXPECT_EQ(frames_in(test::read_file(file)), frames_up_to(kFlood));
  EXPECT_TRUE(published.get());
}

TEST_F(EventWriterTest, ThreadsDoNotMixTheirLines) {
  EventWriter writer("x", {file}, kSmallQueue);
  {
    const auto flood = [&] { publish_frames(writer, kFlood, WhenFull::kWait); };
    const std::jthread threads[] = {std::jthread(flood), std::jthread(flood), std::jthread(flood)};
  }
  EXPECT_TRUE(writer.finish());
  EXPECT_EQ(frames_in(test::read_file(file)).size(), 3U * kFlood);
}

TEST_F(EventWriterTest, AStuckReaderDoesNotHoldUpALiveCamera) {
  auto reader = stuck_reader();
  EventWriter writer("x", {file}, kSmallQueue);
  const auto start = std::chrono::steady_clock::now();
  publish_frames(writer, kFlood, WhenFull::kDrop);
  const auto reports = log.lines_with("dropped");
  EXPECT_GE(reports, 1);
  EXPECT_LE(reports, 1 + (std::chrono::steady_clock::now() - start) / 1s);
  reader.reset();
  EXPECT_FALSE(writer.finish());
}

TEST_F(EventWriterTest, StopWaitingFreesPublishersAndTheLastDrain) {
  const auto reader = stuck_reader();
  EventWriter writer("x", {file}, 1000);
  auto finished = std::async(std::launch::async, [&] {
    publish_frames(writer, kFlood, WhenFull::kWait);
    return writer.finish();
  });
  EXPECT_EQ(finished.wait_for(200ms), std::future_status::timeout);
  writer.stop_waiting();
  EXPECT_FALSE(finished.get());

  std::string piped(1 << 20, '\0');
  piped.resize(read(fileno(reader.get()), piped.data(), piped.size()));
  EXPECT_FALSE(frames_in(piped).empty());
}

TEST_F(EventWriterTest, EventsAfterStopWaitingAreStillWritten) {
  EventWriter writer("x", {file});
  writer.stop_waiting();
  publish_frames(writer, 3, WhenFull::kWait);
  EXPECT_TRUE(writer.finish());
  EXPECT_EQ(frames_in(test::read_file(file)), frames_up_to(3));
}

TEST_F(EventWriterTest, AClosedPipeIsLoggedOnceAndBlocksNobody) {
  auto reader = stuck_reader();
  EventWriter writer("x", {file}, kSmallQueue);
  reader.reset();
  publish_frames(writer, kFlood, WhenFull::kWait);
  EXPECT_FALSE(writer.finish());
  EXPECT_EQ(log.lines_with("Broken pipe"), 1);
  EXPECT_EQ(log.lines_with("3000 events in all"), 1);
}

TEST_F(EventWriterTest, AFullDiskLeavesNoHalfLineAndIsSurvived) {
  EventWriter writer("x", {file});
  {
    const FileSizeLimit room_for_one_and_a_half(250);
    publish_frames(writer, 2, WhenFull::kWait);
    eventually([&] { return log.lines_with("cannot write events") == 1; });
  }
  writer.publish({.frame = 3}, WhenFull::kWait);
  EXPECT_FALSE(writer.finish());
  EXPECT_THAT(frames_in(test::read_file(file)), ElementsAre(1, 3));
  EXPECT_EQ(log.lines_with("writing events again (1 lost"), 1);
}

TEST_F(EventWriterTest, FailingToOpenGivesTheCause) {
  EXPECT_THAT([&] { const EventWriter writer("x", {folder.path() / "no" / "e.jsonl"}); },
              testing::ThrowsMessage<std::system_error>(
                  testing::HasSubstr("no/e.jsonl: No such file or directory")));
}

TEST(LossCounter, ReportsEverythingButOnlyOnceAnInterval) {
  LossCounter counter(1s);
  const auto start = LossCounter::Clock::now();
  counter.add(1);
  EXPECT_EQ(counter.take_report(start), 1U);
  counter.add(2);
  EXPECT_EQ(counter.take_report(start + 999ms), 0U);
  counter.add(3);
  EXPECT_EQ(counter.take_report(start + 1s), 5U);
  EXPECT_EQ(counter.total(), 6U);
}

}  // namespace
}  // namespace facetrackd
