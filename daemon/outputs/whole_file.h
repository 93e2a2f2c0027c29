#pragma once

#include <filesystem>
#include <string_view>

#include "daemon/outputs/descriptor.h"

namespace facetrackd {

/// A file that appears whole or not at all. Until then, whatever is at its path stays as it is.
/// Both calls throw std::system_error, naming the path.
class WholeFile {
 public:
  explicit WholeFile(std::filesystem::path path);
  ~WholeFile();
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;

  void commit(std::string_view content);

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  Descriptor descriptor_;
};

}  // namespace facetrackd
