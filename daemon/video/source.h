#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>

#include "config/settings.h"
#include "daemon/video/video_frame.h"

namespace facetrackd {

/// Why a source gives no more frames.
enum class SourceFault {
  kEndOfStream,
  kUnreachable,
  kLoginRefused,
  kTimeout,
  kNotFound,
  kPermissionDenied,
  kBadData,
  kShutdown,
  kError,
};

/// The stable word that events carry, such as `login_refused`.
std::string_view reason_word(SourceFault fault);

/// The message names the source and the cause, and holds no secret.
class SourceError : public std::runtime_error {
 public:
  SourceError(SourceFault fault, std::string_view source, std::string_view cause);

  SourceFault fault() const { return fault_; }

 private:
  SourceFault fault_;
};

struct TimedFrame {
  VideoFrame picture;
  double time = 0;  ///< seconds from the source's first frame, strictly increasing
};

/// One opening of a file, or one connection to a camera. For one thread at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// The next frame, or nothing at the end. Throws SourceError, with kShutdown once stopped.
  virtual std::optional<TimedFrame> read() = 0;

  /// Frames a second, as the source declares it; 0 if unknown.
  virtual double frame_rate() const = 0;

  /// In seconds, if the source declares one.
  virtual std::optional<double> duration() const = 0;
};

/// How long to wait for a camera. A file may take as long as it needs.
struct SourceTimeouts {
  std::chrono::milliseconds open = std::chrono::seconds(10);
  /// Longer, since a stream can be joined only at a key frame.
  std::chrono::milliseconds first_frame = std::chrono::seconds(20);
  std::chrono::milliseconds read = std::chrono::seconds(10);
};

/// Throws SourceError. `stop` interrupts this and every later read. `loop` and `pace` are for Feed.
std::unique_ptr<Source> open_source(const SourceSettings& settings, std::stop_token stop = {},
                                    const SourceTimeouts& timeouts = {});

/// The source's location with its secrets taken out, for logs and messages.
std::string describe(const SourceSettings& settings);

/// Sends FFmpeg's log to spdlog at debug level, without secrets, and quietens OpenCV's.
/// Call it once, before starting any thread.
void route_video_library_logs();

}  // namespace facetrackd
