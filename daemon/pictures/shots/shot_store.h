#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/health.h"
#include "base/threads/reserved_thread.h"
#include "config/settings.h"

namespace facetrackd {

struct ShotSettings {
  std::filesystem::path folder;
  double margin = 0.3;  ///< on each side, in sizes of the face
  Retention retention{604'800, 10'000'000'000};

  bool operator==(const ShotSettings&) const = default;
};

/// Keeps pictures in a folder for each camera, and deletes the oldest when they are too old or too
/// many. It touches no file that it could not have named. Thread-safe.
class ShotStore {
 public:
  /// Throws std::system_error.
  explicit ShotStore(ShotSettings settings);

  const ShotSettings& settings() const { return settings_; }

  /// Nothing is deleted before this, since the settings may yet be refused.
  void start_pruning();

  /// Returns the picture's id, which follows from its bytes but for `last_digits`, a few in
  /// hexadecimal. Throws std::system_error.
  std::string add(const std::string& camera, std::string_view jpeg, std::string_view last_digits);

  /// Why the last picture could not be written, until the folder is found to work again.
  std::string trouble() const { return trouble_.get(); }

  // Each is empty if that cannot be an id.
  static std::string camera_of(std::string_view id);
  std::filesystem::path path_of(std::string_view id) const;

 private:
  using Clock = std::chrono::system_clock;

  struct Stored {
    Clock::time_point written;
    std::int64_t bytes = 0;
    std::string path;

    auto operator<=>(const Stored&) const = default;
  };

  struct FailedWrite {
    std::filesystem::path folder;
    std::size_t bytes = 0;
  };

  void maintain(const std::stop_token& stop);
  void retry_failed_write();
  void scan_folder(const std::stop_token& stop);
  bool is_too_full() const { return bytes_ > settings_.retention.bytes; }
  bool is_too_old(Clock::time_point written) const;

  const ShotSettings settings_;
  std::atomic<std::int64_t> bytes_ = 0;
  Trouble trouble_{"shots"};
  std::mutex mutex_;
  FailedWrite failed_write_;

  // The thread's own:
  std::vector<Stored> oldest_;       ///< some of them, the very oldest last
  bool has_forgotten_some_ = false;  ///< there are more than `oldest_` lists
  Clock::time_point scanned_at_;

  ReservedThread reserved_;
  std::jthread thread_;
};

}  // namespace facetrackd
