// Each command returns its exit status, or throws.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "config/settings.h"
#include "detection/training/training_settings.h"
#include "models/model_store.h"
#include "models/published_models.h"
#include "tracking/calibration/calibrator.h"

namespace facetrackd {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitIncomplete = 3;
inline constexpr int kExitConfig = 78;

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What is set here wins over a configuration file.
struct EngineOptions {
  std::optional<BackendChoice> backend;
  std::optional<int> threads;
  std::vector<int> devices;

  EngineSettings over(const EngineSettings& base) const {
    return {backend.value_or(base.backend), threads.value_or(base.threads),
            devices.empty() ? base.devices : devices};
  }
};

struct RunOptions {
  EngineOptions engine;
  std::filesystem::path config;
  std::vector<std::string> sources;
  std::filesystem::path socket;  ///< empty: the default
  bool preview = false;
  bool pace = false;
};

struct ControlOptions {
  std::filesystem::path socket;  ///< empty: the likeliest
  bool json = false;
};

struct DoctorOptions {
  EngineOptions engine;
  ControlOptions control;
  std::filesystem::path config;  ///< empty: the service's, if there is one
};

struct ScanOptions {
  EngineOptions engine;
  std::string model;
  ScanSettings scan;
  bool equalize = false;
};

struct DetectOptions {
  ScanOptions scanning;
  std::vector<std::string> inputs;
  bool landmarks = false;
};

struct PullOptions {
  std::string name{kYunet.name};
  std::filesystem::path from;  ///< empty: the hub
};

/// For the commands that watch one source.
struct CameraOptions {
  EngineOptions engine;
  std::string source;
  std::vector<std::string> models;
  std::vector<std::string> mirrored_models;
  ScanSettings scan = kCameraScan;
  // Whether the option was given:
  bool has_min_size = false;
  bool has_min_contrast = false;
  bool has_min_score = false;
  bool has_preset = false;
  bool has_models = false;
  bool scans_everything = false;
  TrackerPreset preset = TrackerPreset::kDefault;
  std::string illumination;  ///< empty: the preset's
};

struct TrackOptions {
  CameraOptions camera;
  std::filesystem::path config;  ///< empty: the defaults
  std::string camera_name;       ///< empty: its only camera
  std::filesystem::path start;
  std::filesystem::path output;
  bool pixelate = false;
};

struct ScanRecordingsOptions {
  EngineOptions engine;
  std::filesystem::path config;
  std::string camera;  ///< empty: its only one
  std::vector<std::string> inputs;
  std::filesystem::path done;  ///< empty: beside the configuration
  int jobs = 0;                ///< 0: by the cores
  bool again = false;
};

struct CalibrateOptions {
  CameraOptions camera;
  CalibrationSettings calibration;
  std::filesystem::path labels;
  std::filesystem::path output = "illumination.yaml";
  std::filesystem::path picture;  ///< empty: beside the output
  double seconds = 0;             ///< 0: all of a file, or a minute of a camera
};

struct TrainOptions {
  training::TrainingSettings training;
  std::filesystem::path boxes;
  std::filesystem::path backgrounds;
  std::filesystem::path pictures;  ///< empty: beside the boxes
  std::filesystem::path output = "ilbp.xml";
  int window = 24;  ///< its shorter side
  int threads = 0;
};

struct BenchDetectOptions {
  ScanOptions scanning;
  std::string input;
  int frames = 0;  ///< 0: as many as take `seconds`
  double seconds = 3;
  bool json = false;
};

struct BenchTrackOptions {
  CameraOptions camera;
  bool json = false;
};

struct BenchCamerasOptions {
  CameraOptions camera;
  int count = 1;
  double seconds = 60;
  double warm_up = 10;
  DecoderChoice decoder = DecoderChoice::kAuto;
  bool unpaced = false;
  bool json = false;
};

int run_command(const RunOptions& options);
int check_command(const std::filesystem::path& config);
int status_command(const ControlOptions& options);
int reload_command(const ControlOptions& options);
int doctor_command(const DoctorOptions& options);
int detect_command(const DetectOptions& options);
int models_list_command();
int models_pull_command(const PullOptions& options);
int track_command(const TrackOptions& options);
int scan_command(const ScanRecordingsOptions& options);
int calibrate_command(const CalibrateOptions& options);
int train_command(const TrainOptions& options);
int bench_detect_command(const BenchDetectOptions& options);
int bench_track_command(const BenchTrackOptions& options);
int bench_cameras_command(const BenchCamerasOptions& options);

/// The sources, as describe() gives them, that the running daemon has online. Throws without one.
std::set<std::string> sources_in_use(const ControlOptions& options);

}  // namespace facetrackd
