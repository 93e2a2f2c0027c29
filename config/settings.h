#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "detection/scan_settings.h"
#include "tracking/counting/counts.h"
#include "tracking/tracker_settings.h"

namespace facetrackd {

/// The rate written as `every`.
inline constexpr double kEveryFrame = std::numeric_limits<double>::infinity();

enum class BackendChoice { kAuto, kCuda, kOpenCl, kCpu, kReference };

struct EngineSettings {
  BackendChoice backend = BackendChoice::kAuto;
  int threads = 0;           ///< 0: as many as suit the back end
  std::vector<int> devices;  ///< GPUs, which are then required; empty is the first, if any

  bool operator==(const EngineSettings&) const = default;
};

inline constexpr int kMaxDevice = 63;
inline constexpr int kMaxThreads = 1024;
inline constexpr int kMaxNeighbors = 1000;
inline constexpr std::size_t kMaxCameras = 1024;  ///< of one daemon
inline constexpr std::size_t kMaxClusterCameras = 30'000;

struct ModelChoice {
  std::filesystem::path file;  ///< already found
  bool mirrored = false;

  auto operator<=>(const ModelChoice&) const = default;
};

/// Unlike OpenCV's defaults, these find faces in dim light.
inline constexpr ScanSettings kCameraScan{.min_size = 32, .min_contrast = 2.5};
/// In place of that `min_size`, since networks find smaller faces at no more cost.
inline constexpr int kNetworkMinSize = 20;

struct DetectorSettings {
  std::vector<ModelChoice> models;
  ScanSettings scan = kCameraScan;
  double rate = 5;  ///< scans a second
  bool skips_unchanged = true;
  /// When each model was written, so that a reload notices a new file under an old name.
  std::vector<std::filesystem::file_time_type> model_times;

  bool operator==(const DetectorSettings&) const = default;
};

/// What to ask of a webcam; 0 or empty leaves the choice to OpenCV.
struct CaptureSettings {
  int width = 0;
  int height = 0;
  double fps = 0;
  std::string format;  ///< "mjpeg" or "yuyv"

  bool operator==(const CaptureSettings&) const = default;
};

enum class DecoderChoice { kAuto, kNvdec, kSoftware };

/// How an RTSP camera sends its video.
enum class Transport { kAuto, kTcp, kUdp };

/// Whether an encrypted camera's certificate is checked. Most are self-signed.
struct CameraTls {
  bool verify = false;
  std::filesystem::path ca_file;  ///< empty for the system's authorities

  bool operator==(const CameraTls&) const = default;
};

/// A file may also be a pipe, or numbered pictures.
enum class SourceKind { kFile, kUrl, kDevice, kGstreamer };

struct SourceSettings {
  SourceKind kind = SourceKind::kFile;
  std::string location;  ///< a path, a URL (which may hold secrets), or a pipeline without "gst:"
  std::string username;
  std::string password;
  CaptureSettings capture;
  DecoderChoice decoder = DecoderChoice::kAuto;
  std::optional<int> quarter_turns;  ///< clockwise, in place of the video's rotation tag
  bool loop = false;
  bool pace = false;
  Transport transport = Transport::kAuto;
  CameraTls tls;

  /// A live source sets its own pace, so frames are dropped when we fall behind.
  bool is_live() const { return kind != SourceKind::kFile || pace; }

  bool operator==(const SourceSettings&) const = default;
};

/// What a view of a frame shows.
enum class Pictures { kClear, kPixelate, kNone };

/// Where a camera's masked video is pushed.
struct RestreamSettings {
  SourceSettings server;  ///< its URL and login
  int max_width = 0;      ///< 0 for the camera's own

  bool operator==(const RestreamSettings&) const = default;
};

struct CameraSettings {
  std::string name;
  std::string title;  ///< the name, unless given
  bool enabled = true;
  double weight = 1;                    ///< how much of a pod's capacity it takes
  std::int64_t epoch = 0;               ///< of this pod's ownership; 0 on a single host
  std::filesystem::path included_file;  ///< empty for a camera of the main file
  SourceSettings source;
  DetectorSettings detector;
  TrackerSettings tracker;
  double update_rate = 0;  ///< `track_updated` events a second for each track
  Pictures pictures = Pictures::kClear;
  std::vector<Polygon> hidden_areas;
  std::optional<RestreamSettings> restream;
  bool allows_shots = true;
  std::vector<Zone> zones;
  std::vector<CountingLine> lines;
  std::vector<std::string> mask_names;  ///< of the tracker's masks
  std::uint64_t video_inode = 0;        ///< so that a reload notices a new file under an old name

  bool masks_faces() const { return pictures == Pictures::kPixelate || restream; }

  bool operator==(const CameraSettings&) const = default;
};

/// How long, and how many bytes of, something is kept. Only shots take 0 seconds, for no limit.
struct Retention {
  double seconds = 0;
  std::int64_t bytes = 0;

  bool operator==(const Retention&) const = default;
};

/// How a pod shares the cameras with others, through Kubernetes.
struct ClusterSettings {
  std::string name;
  double capacity = kMaxCameras;
  std::string pod;
  std::string address;  ///< at which other pods reach this one; empty for that of `outputs.http`
  std::filesystem::path service_account = "/var/run/secrets/kubernetes.io/serviceaccount";

  bool operator==(const ClusterSettings&) const = default;
};

/// All but the outputs, which read their own keys.
struct Settings {
  std::string instance;
  EngineSettings engine;
  std::vector<CameraSettings> cameras;
  std::filesystem::path include_folder;  ///< empty if there is none
  bool preview_window = false;
  std::optional<ClusterSettings> cluster;
};

}  // namespace facetrackd
