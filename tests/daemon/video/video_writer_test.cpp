#include "daemon/video/video_writer.h"

#include <gmock/gmock.h>

#include "tests/daemon/video/helpers.h"

namespace facetrackd::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr std::uint32_t kGreen = 0x20C040;

ColourImage green(Size size) {
  ColourImage picture(size);
  std::fill_n(picture.span().pixels, size.area(), kGreen);
  return picture;
}

void write_video(const fs::path& path, Size size, std::initializer_list<double> times) {
  VideoWriter writer(path, size, 25);
  for (const double time : times) {
    writer.write(green(size).view(), time);
  }
  writer.finish();
}

class VideoWriterTest : public testing::Test {
 protected:
  CapturedLog log;
  ScratchFolder folder;
};

TEST_F(VideoWriterTest, EveryContainerKeepsFramesTimesAndColoursAtAnOddSize) {
  for (const char* name : {"a:b.mp4", "a.MOV", "a.mkv", "a.avi", "a.ts", "a.webm"}) {
    SCOPED_TRACE(name);
    write_video(folder.path() / name, {65, 47}, {0, 0.04, 0.08, 0.4, 0.44});
    const auto frames = read_all(file_source(folder.path() / name));
    ASSERT_EQ(frames.size(), 5);
    EXPECT_NEAR(frames[4].time, 0.44, 1e-3);
    ASSERT_EQ(frames[4].picture.size(), (Size{66, 48}));
    EXPECT_LE(colour_distance(colour_of(frames[4].picture, {66, 48}).at(65, 47), kGreen), 4);
  }
}

TEST_F(VideoWriterTest, AnMp4IsH264HighProfileWithItsIndexFirst) {
  write_video(folder.path() / "a.mp4", {1, 1}, {0});
  const std::string file = read_file(folder.path() / "a.mp4");
  EXPECT_LT(file.find("moov"), file.find("mdat"));
  EXPECT_THAT(file, HasSubstr("avcC\x01\x64"));
}

TEST_F(VideoWriterTest, CopesWithANewSizeRepeatedTimesAndNoFinish) {
  {
    VideoWriter writer(folder.path() / "a.mp4", {64, 48}, 0);
    writer.write(green({64, 48}).view(), 0);
    writer.write(green({201, 99}).view(), 0);
  }
  const auto frames = read_all(file_source(folder.path() / "a.mp4"));
  ASSERT_EQ(frames.size(), 2);
  EXPECT_LE(colour_distance(colour_of(frames[1].picture, {64, 48}).at(63, 47), kGreen), 4);
}

TEST_F(VideoWriterTest, ErrorsNameTheFileAndTheCause) {
  const auto fails_with = [&](const char* name, const char* cause) {
    EXPECT_THAT([&] { write_video(folder.path() / name, {64, 48}, {0, 1}); },
                testing::ThrowsMessage<std::runtime_error>(
                    testing::AllOf(HasSubstr(name), HasSubstr(cause))));
  };
  fails_with("a.txt", "unknown video extension");
  fails_with("none/a.mp4", "No such file");
  for (const char* name : {"full.mp4", "full.mkv"}) {
    fs::create_symlink("/dev/full", folder.path() / name);
    fails_with(name, "No space left");
  }
}

}  // namespace
}  // namespace facetrackd::test
