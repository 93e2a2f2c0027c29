#pragma once

#include <filesystem>
#include <map>
#include <tuple>
#include <vector>

namespace facetrackd {

/// Notices changes to a configuration's files, also where Kubernetes swaps a symbolic link above
/// them. For one thread.
class ConfigWatch {
 public:
  /// Make it before the file is first read. It also watches `secrets/` beside the file.
  explicit ConfigWatch(std::filesystem::path file);

  /// Whether anything differs from the last call. A new `include_folder` counts as a change.
  bool has_changed(const std::filesystem::path& include_folder);

 private:
  /// Each file's inode, size and time of writing.
  using Stamps =
      std::map<std::filesystem::path, std::tuple<std::uint64_t, std::int64_t, std::int64_t>>;

  Stamps stamps(const std::filesystem::path& include_folder) const;

  const std::filesystem::path file_;
  Stamps last_;
};

}  // namespace facetrackd
