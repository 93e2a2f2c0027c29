#pragma once

#include <filesystem>
#include <memory>

#include "daemon/outputs/history/reading/count_source.h"

namespace facetrackd::history {

class Database;

/// The counts in one file.
class StoredCounts final : public CountSource {
 public:
  /// Of all cameras, if `camera` is empty. The file is opened by the first question.
  StoredCounts(std::filesystem::path file, std::string camera);
  ~StoredCounts() override;

  Outline outline() override;
  Tally tally(std::span<const Millis> edges) override;

 private:
  Database& database();

  const std::filesystem::path file_;
  const std::string camera_;
  std::unique_ptr<Database> database_;
};

}  // namespace facetrackd::history
