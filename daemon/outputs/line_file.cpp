#include "daemon/outputs/line_file.h"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

namespace facetrackd {
namespace {

namespace fs = std::filesystem;

constexpr int kOpenFlags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY;
constexpr mode_t kMode = 0640;  // events say who was where, so they are not for every user

std::size_t count_lines(std::string_view text) {
  return std::ranges::count(text, '\n');
}

std::error_code last_error() {
  return {errno, std::generic_category()};
}

/// As after a power cut.
bool ends_in_mid_line(const fs::path& path) {
  if (std::error_code unknown; !fs::is_regular_file(path, unknown)) {
    return false;
  }
  std::ifstream file(path, std::ios::binary);
  char last = 0;
  return file.seekg(-1, std::ios::end).get(last) && last != '\n';
}

}  // namespace

LineFile::LineFile(fs::path path) : path_(std::move(path)) {
  if (path_ == "-") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  } else {
    in_mid_line_ = ends_in_mid_line(path_);
    descriptor_ = open(path_.c_str(), kOpenFlags | O_CREAT | O_NONBLOCK, kMode);
  }
  if (descriptor_ < 0) {
    const std::error_code error = last_error();
    std::error_code unknown;
    if (error != std::errc::no_such_device_or_address || !fs::is_fifo(path_, unknown)) {
      throw std::system_error(error, "cannot open " + name());
    }
    spdlog::info("{} is a pipe that nobody reads yet", name());
  }
}

LineFile::~LineFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::string LineFile::name() const {
  return path_ == "-" ? "standard output" : path_.string();
}

LineFile::Outcome LineFile::append(std::string_view lines) {
  while (descriptor_ < 0) {
    descriptor_ = open(path_.c_str(), kOpenFlags);
    if (descriptor_ < 0 && errno != EINTR) {
      return {count_lines(lines), last_error()};
    }
  }
  std::error_code error;
  if (std::string_view line_break = "\n"; in_mid_line_) {
    error = write(line_break);
    in_mid_line_ = !line_break.empty();
  }
  std::string_view unwritten = lines;
  if (!error) {
    error = write(unwritten);
  }
  const std::string_view written = lines.substr(0, lines.size() - unwritten.size());
  if (const std::size_t stump = written.size() - (written.rfind('\n') + 1); stump > 0) {
    in_mid_line_ = !take_back(stump);
  }
  return {count_lines(unwritten), error};
}

std::error_code LineFile::write(std::string_view& bytes) const {
  while (!bytes.empty()) {
    if (const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size()); count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor_, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return last_error();
    }
  }
  return {};
}

bool LineFile::take_back(std::size_t bytes) const {
  const off_t end = lseek(descriptor_, 0, SEEK_CUR);
  const off_t new_end = end - static_cast<off_t>(bytes);
  struct stat status{};
  // If the file is longer, someone else has written to it since.
  return fstat(descriptor_, &status) == 0 && status.st_size == end &&
         ftruncate(descriptor_, new_end) == 0 && lseek(descriptor_, new_end, SEEK_SET) == new_end;
}

}  // namespace facetrackd
