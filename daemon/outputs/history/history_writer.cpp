#include "daemon/outputs/history/history_writer.h"

#include <spdlog/spdlog.h>

#include <condition_variable>

#include "base/threads/running_wait.h"
#include "base/threads/stall_watch.h"
#include "daemon/outputs/history/live_recorder.h"

namespace facetrackd::history {
namespace {

using namespace std::chrono_literals;

/// About 30 MB.
constexpr std::size_t kCapacity = 65'536;
/// Events wait for one round at least. That lets the event file get them first, so that after a
/// kill the history has nothing which the file lacks, and can take the rest from it.
constexpr auto kRound = 100ms;
constexpr auto kRetryInterval = 1s;
constexpr auto kLastWriteTime = 1s;

/// Unlike a full or failing disk, these need the user.
bool is_refusal(const std::runtime_error& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return dynamic_cast<const ForeignFile*>(&error) != nullptr ||
         (system != nullptr && system->code().value() != ENOSPC &&
          system->code().value() != EDQUOT);
}

}  // namespace

/// The events between the bus and the thread that writes. The lock is never held while writing or
/// logging, since either can block.
class HistoryWriter::Queue {
 public:
  Queue(HistorySettings settings, std::shared_ptr<const RunningCameras> cameras,
        bool restores_totals)
      : name_(settings.file),
        cameras_(std::move(cameras)),
        restores_totals_(restores_totals),
        settings_(std::move(settings)) {
    settings_.max_age = 0;
  }

  /// Why the file can never be opened, or nothing.
  std::string await_opening() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, StallWatch::kLimit, [&] { return has_tried_; });
    return is_refused_ ? error_ : "";
  }

  void start(const HistorySettings& settings) {
    const std::scoped_lock lock(mutex_);
    settings_ = settings;
    is_started_ = true;
    if (totals_ && restores_totals_) {
      totals_->raise(cameras_->all());
    }
  }

  void push(const Event& event) {
    std::string line = event_json(event);
    const std::scoped_lock lock(mutex_);
    const bool is_pausing = event.when_full == WhenFull::kWait && is_worth_waiting();
    if (!is_closed_ && (is_pausing || waiting() < kCapacity)) {
      lines_.push_back(std::move(line));
      ++accepted_;
    } else {
      ++lost_;
    }
  }

  bool has_room() {
    const std::scoped_lock lock(mutex_);
    return waiting() < kCapacity / 4 || !is_worth_waiting();
  }

  /// Waits briefly for the events so far, since newer ones may keep the queue from ever emptying.
  bool flush() {
    std::unique_lock lock(mutex_);
    awaited_ = accepted_;
    changed_.notify_all();
    changed_.wait_for(lock, kLastWriteTime, [&] { return !is_awaited() || has_ended_; });
    return lost_ == 0 && written() >= awaited_;
  }

  OutputHealth health() {
    const std::scoped_lock lock(mutex_);
    return {.waiting = waiting(),
            .lost = lost_,
            .trouble = stall_watch_.is_stalled() ? name_ + ": the disk does not answer" : error_};
  }

  void hurry() {
    const std::scoped_lock lock(mutex_);
    is_hurried_ = true;
    changed_.notify_all();
  }

  /// Runs on the writing thread.
  void write_until_closed() {
    std::unique_lock lock(mutex_);
    write(lock, false);
    std::size_t noted_losses = 0;
    for (bool is_last = is_refused_; !is_last;) {
      std::vector<std::string> lines = std::exchange(lines_, {});
      taken_ += lines.size();
      const bool has_lost = std::exchange(noted_losses, lost_) != lost_;
      const CameraList cameras = is_started_ ? cameras_->all() : CameraList();
      lock.unlock();
      recorder_.add(lines);
      has_lost ? recorder_.note_loss() : recorder_.observe(cameras);
      lock.lock();
      changed_.wait_for(lock, error_.empty() ? kRound : kRetryInterval,
                        [&] { return is_closed_ || is_awaited(); });
      is_last = is_closed_;
      if (is_last) {
        taken_ += lines_.size();
        recorder_.add(std::exchange(lines_, {}));
        if (noted_losses != lost_) {
          recorder_.note_loss();
        }
      }
      write(lock, is_last);
    }
    has_ended_ = true;
    changed_.notify_all();
  }

  /// Returns false if it gave up on the writing thread.
  bool close_and_drain() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return has_ended_ || is_hurried_; });
    const bool has_ended =
        wait_for_running_time(changed_, lock, kLastWriteTime, [&] { return has_ended_; });
    is_abandoned_ = !has_ended;
    lost_ += waiting();
    const std::size_t lost = lost_;
    lock.unlock();
    if (lost > 0) {
      spdlog::warn("{}: {} events in all were not written", name_, lost);
    }
    return has_ended;
  }

 private:
  std::size_t waiting() const { return lines_.size() + taken_; }
  std::size_t written() const { return accepted_ - waiting(); }
  bool is_awaited() const { return written() < awaited_ && error_.empty(); }
  bool is_worth_waiting() const { return !is_hurried_ && !is_closed_ && error_.empty(); }

  void write(std::unique_lock<std::mutex>& lock, bool is_last) {
    const HistorySettings settings = settings_;
    lock.unlock();
    std::string error;
    bool needs_user = false;
    try {
      const StallWatch::Call watched(stall_watch_);
      recorder_.write(settings, is_last);
    } catch (const std::runtime_error& failure) {
      error = fmt::format("{}: {}", name_, failure.what());
      needs_user = is_refusal(failure);
    }
    lock.lock();
    taken_ = recorder_.waiting();
    error_ = error;
    is_refused_ = needs_user && !has_tried_ && !is_started_;
    has_tried_ = true;
    if (std::exchange(totals_, recorder_.totals()) != recorder_.totals() && is_started_ &&
        restores_totals_) {
      totals_->raise(cameras_->all());
    }
    changed_.notify_all();
    if (!is_abandoned_ && !is_refused_) {  // the process may be exiting, and the log gone
      lock.unlock();
      trouble_.set(error);
      lock.lock();
    }
  }

  const std::string name_;
  const std::shared_ptr<const RunningCameras> cameras_;
  const bool restores_totals_;
  LiveRecorder recorder_;  ///< the writing thread's own
  Trouble trouble_{"history"};
  StallWatch stall_watch_;

  std::mutex mutex_;
  std::condition_variable changed_;
  HistorySettings settings_;
  std::vector<std::string> lines_;
  std::size_t taken_ = 0;  ///< by the recorder, and not written yet
  std::size_t accepted_ = 0;
  std::size_t awaited_ = 0;  ///< so many are to be written without the round's wait
  std::size_t lost_ = 0;
  std::shared_ptr<const Totals> totals_;
  std::string error_;  ///< of the last write
  bool has_tried_ = false;
  bool is_refused_ = false;
  bool is_started_ = false;
  bool is_hurried_ = false;
  bool is_closed_ = false;
  bool has_ended_ = false;
  bool is_abandoned_ = false;
};

HistoryWriter::HistoryWriter(const HistorySettings& settings,
                             std::shared_ptr<const RunningCameras> cameras, bool restores_totals)
    : file_(settings.file),
      queue_(std::make_shared<Queue>(settings, std::move(cameras), restores_totals)),
      thread_([queue = queue_] { queue->write_until_closed(); }) {
  if (const std::string refusal = queue_->await_opening(); !refusal.empty()) {
    thread_.join();
    throw std::runtime_error(refusal);
  }
}

HistoryWriter::~HistoryWriter() {
  queue_->hurry();
  close();
}

void HistoryWriter::start(const HistorySettings& settings) {
  queue_->start(settings);
}

void HistoryWriter::accept(const Event& event) {
  if (event.type != EventType::kTrackUpdated) {
    queue_->push(event);
  }
}

bool HistoryWriter::has_room() const {
  return queue_->has_room();
}

std::optional<OutputHealth> HistoryWriter::health() const {
  return queue_->health();
}

bool HistoryWriter::has_saved_all() const {
  return queue_->flush();
}

void HistoryWriter::stop_waiting() {
  queue_->hurry();
}

void HistoryWriter::close() {
  if (thread_.joinable()) {
    // A write to a disk that hangs cannot be cancelled.
    if (queue_->close_and_drain()) {
      thread_.join();
    } else {
      thread_.detach();
    }
  }
}

}  // namespace facetrackd::history
