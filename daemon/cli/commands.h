// Each command returns its exit status, or throws.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "config/settings.h"
#include "models/stock_models.h"

namespace facetrackd {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitConfig = 78;

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What is set here wins over a configuration file.
struct EngineOptions {
  std::optional<BackendChoice> backend;
  std::optional<int> threads;
};

struct RunOptions {
  EngineOptions engine;
  std::filesystem::path config;
  std::vector<std::string> sources;
  bool preview = false;
  bool pace = false;
};

struct ScanOptions {
  EngineOptions engine;
  std::string model{kDefaultModel};
  ScanSettings scan;
  bool equalize = false;
};

struct DetectOptions {
  ScanOptions scanning;
  std::vector<std::string> inputs;
};

struct TrackOptions {
  EngineOptions engine;
  std::string video;
  std::string model{kDefaultModel};
  std::filesystem::path start;
  std::filesystem::path output;
};

struct BenchDetectOptions {
  ScanOptions scanning;
  std::string input;
  int frames = 0;  ///< 0: as many as take a few seconds
  bool json = false;
};

int run_command(const RunOptions& options);
int check_command(const std::filesystem::path& config);
int detect_command(const DetectOptions& options);
int track_command(const TrackOptions& options);
int bench_detect_command(const BenchDetectOptions& options);

/// Parses the arguments and runs the command that they name.
int run_command_line(int argc, const char* const* argv);

}  // namespace facetrackd
