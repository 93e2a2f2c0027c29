#include "daemon/service/config_watch.h"

#include <sys/stat.h>

#include <utility>

namespace facetrackd {

ConfigWatch::ConfigWatch(std::filesystem::path file) : file_(std::move(file)), last_(stamps({})) {}

void ConfigWatch::add_include_folder(const std::filesystem::path& folder) {
  constexpr std::chrono::milliseconds kLagOfFileTimes(20);
  for (const auto& [path, stamp] : stamps(folder)) {
    if (stamp.written < made_ - kLagOfFileTimes) {
      last_.emplace(path, stamp);
    }
  }
}

bool ConfigWatch::has_changed(const std::filesystem::path& include_folder) {
  const Stamps before = std::exchange(last_, stamps(include_folder));
  return before != last_;
}

ConfigWatch::Stamps ConfigWatch::stamps(const std::filesystem::path& include_folder) const {
  Stamps stamps;
  const auto add = [&](const std::filesystem::path& path) {
    if (struct stat file{}; stat(path.c_str(), &file) == 0) {
      const auto written = std::chrono::seconds(file.st_mtim.tv_sec) +
                           std::chrono::nanoseconds(file.st_mtim.tv_nsec);
      stamps[path] = {file.st_ino, file.st_size, std::chrono::system_clock::time_point(written)};
    }
  };
  add(file_);
  for (const auto& folder : {include_folder, file_.parent_path() / "secrets"}) {
    add(folder);
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      add(entry->path());
    }
  }
  return stamps;
}

}  // namespace facetrackd
