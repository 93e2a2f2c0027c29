#pragma once

#include <memory>
#include <thread>

#include "daemon/events/output.h"
#include "daemon/outputs/history_settings.h"
#include "daemon/status/running_cameras.h"

namespace facetrackd::history {

/// Writes events to the history on a thread of its own, and keeps the cameras' totals up with it.
/// While the disk is full or hangs, they wait.
class HistoryWriter final : public Output {
 public:
  /// Waits a few seconds for the file to open. Throws std::runtime_error if it never can.
  HistoryWriter(const HistorySettings& settings, std::shared_ptr<const RunningCameras> cameras,
                bool restores_totals);
  ~HistoryWriter() override;

  const std::filesystem::path& file() const { return file_; }

  /// Takes accepted settings for the same file. Nothing expires before the first call.
  void start(const HistorySettings& settings);

  void accept(const Event& event) override;
  bool has_room() const override;
  std::optional<OutputHealth> health() const override;
  bool has_saved_all() const override;
  void stop_waiting() override;
  void finish(const std::function<bool()>& /*should_hurry*/) override { close(); }

 private:
  class Queue;

  void close();

  const std::filesystem::path file_;
  std::shared_ptr<Queue> queue_;  ///< shared with the thread, which is left behind if it is stuck
  std::thread thread_;
};

}  // namespace facetrackd::history
