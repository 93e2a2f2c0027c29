#include "daemon/pictures/shots/shot_store.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/digest.h"
#include "base/files/private_folder.h"
#include "base/files/trial_write.h"
#include "base/files/whole_file.h"
#include "base/text.h"
#include "base/threads/sleep.h"

namespace facetrackd {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::size_t kDigits = 24;
/// So that memory is bounded, however many pictures there are.
constexpr std::size_t kMostRemembered = 20'000;
constexpr auto kPruningInterval = 500ms;
/// Others may add or delete pictures too.
constexpr auto kRescanInterval = 1h;
constexpr auto kAgeOfAbandonedWrite = 1min;

struct FileFacts {
  std::chrono::system_clock::time_point written;
  std::int64_t bytes = 0;
};

std::optional<FileFacts> facts_of(const fs::path& file) {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  return FileFacts{std::chrono::system_clock::from_time_t(status.st_mtim.tv_sec) +
                       std::chrono::nanoseconds(status.st_mtim.tv_nsec),
                   status.st_size};
}

/// Skips what cannot be read. `visit` returns whether to go on.
template <typename Visit>
void for_each_in(const fs::path& folder, Visit visit) {
  std::error_code error;
  fs::directory_iterator entry(folder, error);
  while (!error && entry != fs::directory_iterator() && visit(entry->path())) {
    entry.increment(error);
  }
}

}  // namespace

ShotStore::ShotStore(ShotSettings settings) : settings_(std::move(settings)) {
  make_private_folder(settings_.folder);
}

void ShotStore::start_pruning() {
  if (!thread_.joinable()) {
    thread_ = reserved_.run([this](const std::stop_token& stop) { maintain(stop); });
  }
}

std::string ShotStore::add(const std::string& camera, std::string_view jpeg,
                           std::string_view last_digits) {
  std::string id = fmt::format(
      "{}-{}{}", camera, sha256_hex(jpeg).substr(0, kDigits - last_digits.size()), last_digits);
  const fs::path file = path_of(id);
  const bool is_new = !facts_of(file);
  try {
    make_private_folder(file.parent_path());
    WholeFile(file, kPrivateFileMode).commit(jpeg, false);
  } catch (const std::system_error& error) {
    const std::scoped_lock lock(mutex_);
    failed_write_ = {file.parent_path(), jpeg.size()};
    // Without the file's name, so that repeated failures are logged once.
    trouble_.set(settings_.folder.string() + ": " + error.code().message());
    throw;
  }
  trouble_.set("");
  bytes_ += is_new ? std::ssize(jpeg) : 0;
  return id;
}

std::string ShotStore::camera_of(std::string_view id) {
  const std::size_t dash = id.rfind('-');
  const std::string_view digits = id.substr(dash + 1);
  if (dash == std::string_view::npos || !is_name(id.substr(0, dash)) || digits.size() != kDigits ||
      digits.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return {};
  }
  return std::string(id.substr(0, dash));
}

fs::path ShotStore::path_of(std::string_view id) const {
  const std::string camera = camera_of(id);
  return camera.empty() ? fs::path() : settings_.folder / camera / (std::string(id) + ".jpg");
}

bool ShotStore::is_too_old(Clock::time_point written) const {
  const std::chrono::duration<double> age = Clock::now() - written;
  return settings_.retention.seconds > 0 && age.count() > settings_.retention.seconds;
}

/// The next picture may be hours away.
void ShotStore::retry_failed_write() {
  std::unique_lock lock(mutex_);
  const auto [folder, bytes] = failed_write_;
  lock.unlock();
  try {
    make_trial_write(folder, bytes);
    trouble_.set("");
  } catch (const std::system_error& error) {
    spdlog::debug("shots: {}", error.what());
  }
}

void ShotStore::maintain(const std::stop_token& stop) {
  for (; !stop.stop_requested(); sleep_unless_stopped(kPruningInterval, stop)) {
    if (!trouble().empty()) {
      retry_failed_write();
    }
    if (Clock::now() - scanned_at_ > kRescanInterval ||
        (oldest_.empty() && (is_too_full() || is_too_old(scanned_at_) || has_forgotten_some_))) {
      scan_folder(stop);
    }
    while (!stop.stop_requested() && !oldest_.empty() &&
           (is_too_full() || is_too_old(oldest_.back().written))) {
      const Stored& shot = oldest_.back();
      // A file that was written again since it was listed is kept.
      const std::optional<FileFacts> facts = facts_of(shot.path);
      if (!facts || (facts->written == shot.written && unlink(shot.path.c_str()) == 0)) {
        bytes_ -= shot.bytes;
      }
      oldest_.pop_back();
    }
  }
}

void ShotStore::scan_folder(const std::stop_token& stop) {
  scanned_at_ = Clock::now();
  has_forgotten_some_ = false;
  oldest_.clear();
  const std::int64_t bytes_before = bytes_;
  std::int64_t bytes = 0;
  const auto count = [&](const fs::path& file) {
    const std::optional<FileFacts> facts = facts_of(file);
    if (facts && facts->written <= scanned_at_ && path_of(file.stem().native()) == file) {
      bytes += facts->bytes;
      oldest_.push_back({facts->written, facts->bytes, file});
      std::ranges::push_heap(oldest_);
    } else if (facts && file.filename().native().starts_with(WholeFile::kTemporaryPrefix) &&
               scanned_at_ - facts->written > kAgeOfAbandonedWrite) {
      unlink(file.c_str());
    }
    if (oldest_.size() > kMostRemembered) {
      std::ranges::pop_heap(oldest_);
      oldest_.pop_back();
      has_forgotten_some_ = true;
    }
    return !stop.stop_requested();
  };
  for_each_in(settings_.folder, [&](const fs::path& camera) {
    for_each_in(camera, count);
    return !stop.stop_requested();
  });
  std::ranges::sort(oldest_, std::greater());
  bytes_ += bytes - bytes_before;
}

}  // namespace facetrackd
