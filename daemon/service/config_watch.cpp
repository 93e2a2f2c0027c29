#include "daemon/service/config_watch.h"

#include <sys/stat.h>

#include <chrono>
#include <utility>

namespace facetrackd {

ConfigWatch::ConfigWatch(std::filesystem::path file) : file_(std::move(file)), last_(stamps({})) {}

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
      stamps[path] = {file.st_ino, file.st_size, written.count()};
    }
  };
  add(file_);
  for (const auto& folder : {include_folder, file_.parent_path() / "secrets"}) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      add(entry->path());
    }
  }
  return stamps;
}

}  // namespace facetrackd
