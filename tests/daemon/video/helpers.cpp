#include "tests/daemon/video/helpers.h"

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace facetrackd::test {

namespace fs = std::filesystem;

fs::path run_ffmpeg(const ScratchFolder& folder, std::string_view arguments,
                    std::string_view name) {
  const std::string command = fmt::format("cd '{}' && ffmpeg -nostdin -v error -y {} '{}'",
                                          folder.path().string(), arguments, name);
  // NOLINTNEXTLINE(bugprone-command-processor): the tests write every word of it.
  if (std::system(command.c_str()) != 0) {
    throw std::runtime_error("failed: " + command);
  }
  return folder.path() / name;
}

fs::path make_clip(const ScratchFolder& folder, std::string_view name, int frames,
                   std::string_view options) {
  return run_ffmpeg(
      folder, fmt::format("-f lavfi -i testsrc=s=64x48:r=25 -frames:v {} {}", frames, options),
      name);
}

SourceSettings file_source(const fs::path& path) {
  return {.kind = SourceKind::kFile, .location = path};
}

SourceSettings url_source(std::string url) {
  return {.kind = SourceKind::kUrl, .location = std::move(url)};
}

SourceSettings pipeline_source(std::string pipeline) {
  return {.kind = SourceKind::kGstreamer, .location = std::move(pipeline)};
}

std::vector<TimedFrame> read_all(const SourceSettings& settings) {
  const std::unique_ptr<Source> source = open_source(settings);
  std::vector<TimedFrame> frames;
  while (std::optional<TimedFrame> frame = source->read()) {
    frames.push_back(std::move(*frame));
  }
  return frames;
}

GreyImage luma_of(const VideoFrame& frame) {
  GreyImage luma(frame.size());
  frame.write_luma(luma.span());
  return luma;
}

ColourImage colour_of(const VideoFrame& frame, Size size) {
  ColourImage colour(size);
  frame.write_colour(colour.span());
  return colour;
}

int colour_distance(std::uint32_t a, std::uint32_t b) {
  int distance = 0;
  for (const int shift : {0, 8, 16}) {
    distance = std::max(distance, std::abs(static_cast<int>(a >> shift & 255) -
                                           static_cast<int>(b >> shift & 255)));
  }
  return distance;
}

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const SourceError& error) {
    return fmt::format("{}: {}", reason_word(error.fault()), error.what());
  }
  return {};
}

CapturedLog::CapturedLog() : previous_(spdlog::default_logger()) {
  route_video_library_logs();
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "captured", std::make_shared<spdlog::sinks::ostream_sink_mt>(text_)));
  spdlog::default_logger()->set_level(spdlog::level::debug);
  spdlog::default_logger()->set_pattern("%l: %v");
}

CapturedLog::~CapturedLog() {
  spdlog::set_default_logger(previous_);
}

}  // namespace facetrackd::test
