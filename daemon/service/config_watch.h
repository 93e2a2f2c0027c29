#pragma once

#include <chrono>
#include <filesystem>
#include <map>

namespace facetrackd {

/// Notices changes to a configuration's files, also where Kubernetes swaps a symbolic link above
/// them. For one thread.
class ConfigWatch {
 public:
  /// Make it before the file is first read. It also watches `secrets/` beside the file.
  explicit ConfigWatch(std::filesystem::path file);

  /// Call it once the file was first read. What has been written since this was made is a change.
  void add_include_folder(const std::filesystem::path& folder);

  /// Whether anything differs from the last call. A new `include_folder` counts as a change.
  bool has_changed(const std::filesystem::path& include_folder);

 private:
  struct Stamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::chrono::system_clock::time_point written;

    bool operator==(const Stamp&) const = default;
  };
  using Stamps = std::map<std::filesystem::path, Stamp>;

  Stamps stamps(const std::filesystem::path& include_folder) const;

  const std::filesystem::path file_;
  const std::chrono::system_clock::time_point made_ = std::chrono::system_clock::now();
  Stamps last_;
};

}  // namespace facetrackd
