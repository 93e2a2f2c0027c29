#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace facetrackd::gpu {

/// Compiled programs on disk. The key is everything that decides the program, its source included.
/// The cache only saves time, so no trouble with it is an error.
class ProgramCache {
 public:
  /// An empty path switches the cache off.
  explicit ProgramCache(std::filesystem::path folder);

  /// $CACHE_DIRECTORY (set by systemd), else facetrackd under $XDG_CACHE_HOME or ~/.cache.
  static std::filesystem::path default_folder();

  /// Nothing if the entry is absent or damaged.
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view program) const;

 private:
  std::filesystem::path file_for(std::string_view key) const;

  std::filesystem::path folder_;
};

}  // namespace facetrackd::gpu
