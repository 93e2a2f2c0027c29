#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <nlohmann/json.hpp>

#include "daemon/cli/commands.h"
#include "daemon/cli/standard_output.h"
#include "daemon/cli/still_scanner.h"
#include "daemon/video/picture.h"
#include "daemon/video/source.h"

namespace facetrackd {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The input's first frames, decoded beforehand. The benchmark goes round them.
std::vector<GreyImage> decode_frames(const std::string& input, int most) {
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 30;
  if (is_picture(input)) {
    return {read_picture(input)};
  }
  const std::unique_ptr<Source> video = open_source({.location = input});
  std::vector<GreyImage> frames;
  for (std::int64_t bytes = 0; bytes < kMostBytes && (most == 0 || std::ssize(frames) < most);) {
    const std::optional<TimedFrame> frame = video->read();
    if (!frame) {
      break;
    }
    frame->picture.write_luma(frames.emplace_back(frame->picture.size()).span());
    bytes += frame->picture.size().area();
  }
  if (frames.empty()) {
    throw std::runtime_error(input + ": there are no frames");
  }
  return frames;
}

/// A run ends after `frames`, or after `seconds` if that is 0.
struct Extent {
  int frames = 0;
  double seconds = 0;
};

struct Timings {
  double seconds = 0;
  std::vector<double> latencies;  ///< sorted

  double percentile_ms(std::size_t percent) const {
    return 1000 * latencies[(latencies.size() * percent + 99) / 100 - 1];
  }
};

Timings time_scans(const StillScanner& scanner, const std::vector<GreyImage>& frames, int threads,
                   Extent extent) {
  std::atomic<int> next = 0;
  const Clock::time_point start = Clock::now();
  const auto work = [&] {
    std::vector<double> latencies;
    for (int index = next++;
         extent.frames > 0 ? index < extent.frames
                           : index < threads || seconds_since(start) < extent.seconds;
         index = next++) {
      const Clock::time_point before = Clock::now();
      scanner.scan(frames[index % frames.size()]);
      latencies.push_back(seconds_since(before));
    }
    return latencies;
  };
  std::vector<std::future<std::vector<double>>> workers(threads);
  std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
  Timings timings;
  for (auto& worker : workers) {
    std::ranges::copy(worker.get(), std::back_inserter(timings.latencies));
  }
  timings.seconds = seconds_since(start);
  std::ranges::sort(timings.latencies);
  return timings;
}

}  // namespace

int bench_detect_command(const BenchDetectOptions& options) {
  constexpr Extent kWarmUp{.seconds = 0.2};
  constexpr Extent kAlone{.seconds = 0.5};
  constexpr double kDefaultSeconds = 3;

  const StillScanner scanner(options.scanning);
  const std::vector<GreyImage> frames = decode_frames(options.input, options.frames);
  time_scans(scanner, frames, scanner.threads(), kWarmUp);
  const Timings overlapped =
      time_scans(scanner, frames, scanner.threads(), {options.frames, kDefaultSeconds});
  const Timings alone = time_scans(scanner, frames, 1, kAlone);

  const Size size = frames.front().size();
  const std::size_t count = overlapped.latencies.size();
  const double rate = static_cast<double>(count) / overlapped.seconds;
  if (options.json) {
    const nlohmann::ordered_json report{{"backend", scanner.backend().description()},
                                        {"model", options.scanning.model},
                                        {"frame_size", {size.width, size.height}},
                                        {"threads", scanner.threads()},
                                        {"frames", count},
                                        {"frames_per_second", rate},
                                        {"latency_ms_p50", alone.percentile_ms(50)},
                                        {"latency_ms_p99", alone.percentile_ms(99)}};
    write_results(report.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  } else {
    write_results(fmt::format(
        "{} on {}, {}x{}\n{:.1f} frames/s over {} frames, with {} threads\n"
        "one frame alone: {:.3f} ms median, {:.3f} ms at the 99th percentile\n",
        options.scanning.model, scanner.backend().description(), size.width, size.height, rate,
        count, scanner.threads(), alone.percentile_ms(50), alone.percentile_ms(99)));
  }
  return 0;
}

}  // namespace facetrackd
