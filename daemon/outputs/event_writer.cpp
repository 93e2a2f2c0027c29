#include "daemon/outputs/event_writer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "daemon/outputs/line_file.h"
#include "daemon/outputs/loss_counter.h"

namespace facetrackd {
namespace {

using namespace std::chrono_literals;

constexpr auto kDropReportInterval = 1s;
constexpr auto kFailureReportInterval = 60s;
constexpr auto kLastDrainTime = 1s;

template <typename Value>
bool lets_through(const std::vector<Value>& allowed, const Value& value) {
  return allowed.empty() || std::ranges::find(allowed, value) != allowed.end();
}

}  // namespace

/// The lines between the cameras' threads and the one that writes. The lock is never held while
/// writing or logging, since either can block.
class EventWriter::Queue {
 public:
  Queue(std::filesystem::path file, std::size_t capacity)
      : file_(std::move(file)), capacity_(capacity) {}

  void push(std::string line, WhenFull when_full) {
    std::unique_lock lock(mutex_);
    const auto has_room = [&] { return lines_.size() < capacity_; };
    if (when_full == WhenFull::kWait) {
      progress_.wait(lock, [&] { return has_room() || hurried_ || closed_; });
    }
    if (has_room() && !closed_) {
      lines_.push_back(std::move(line));
      work_.notify_one();
    } else {
      dropped_.add(1);
      report_drops(lock);
    }
  }

  void hurry() {
    const std::scoped_lock lock(mutex_);
    hurried_ = true;
    progress_.notify_all();
  }

  /// The writing thread's whole life.
  void write_until_closed() {
    std::unique_lock lock(mutex_);
    while (!closed_ || !lines_.empty()) {
      if (work_.wait_for(lock, kDropReportInterval, [&] { return closed_ || !lines_.empty(); })) {
        write_some(lock);
      }
      if (abandoned_) {
        return;  // the process may be exiting, and the log gone
      }
      report_drops(lock);
    }
    drained_ = true;
    progress_.notify_all();
  }

  /// Returns false if it gave up on the writing thread.
  bool close_and_drain() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    work_.notify_one();
    progress_.notify_all();
    progress_.wait(lock, [&] { return drained_ || hurried_; });
    const bool drained = progress_.wait_for(lock, kLastDrainTime, [&] { return drained_; });
    abandoned_ = !drained;
    dropped_.add(lines_.size() + in_flight_);
    lines_.clear();
    lock.unlock();
    if (const std::size_t count = lost(); count > 0) {
      spdlog::warn("{}: {} events in all were not written", file_.name(), count);
    }
    return drained;
  }

  std::size_t lost() {
    const std::scoped_lock lock(mutex_);
    return dropped_.total() + failed_.total();
  }

 private:
  void write_some(std::unique_lock<std::mutex>& lock) {
    // A pipe takes up to PIPE_BUF bytes whole or not at all, so its reader never gets half a line.
    std::string batch;
    while (!lines_.empty() && (batch.empty() || batch.size() + lines_.front().size() <= PIPE_BUF)) {
      batch += lines_.front();
      lines_.pop_front();
      ++in_flight_;
    }
    if (batch.empty()) {
      return;
    }
    progress_.notify_all();
    lock.unlock();
    const LineFile::Outcome outcome = file_.append(batch);
    lock.lock();
    in_flight_ = 0;
    if (!abandoned_) {
      report_outcome(outcome, lock);
    }
  }

  void report_outcome(const LineFile::Outcome& outcome, std::unique_lock<std::mutex>& lock) {
    failed_.add(outcome.lines_lost);
    const bool report_failure = outcome.error && failed_.take_report() > 0;
    const std::size_t total = failed_.total();
    lock.unlock();
    if (report_failure) {
      spdlog::error("{}: cannot write events: {} ({} lost so far)", file_.name(),
                    outcome.error.message(), total);
      failure_reported_ = true;
    } else if (!outcome.error && std::exchange(failure_reported_, false)) {
      spdlog::info("{}: writing events again ({} lost so far)", file_.name(), total);
    }
    lock.lock();
  }

  void report_drops(std::unique_lock<std::mutex>& lock) {
    if (const std::size_t count = dropped_.take_report(); count > 0) {
      lock.unlock();
      spdlog::warn("{}: dropped {} events, as they are not read fast enough", file_.name(), count);
      lock.lock();
    }
  }

  LineFile file_;
  const std::size_t capacity_;
  bool failure_reported_ = false;  ///< the writing thread's own

  std::mutex mutex_;
  std::condition_variable work_;      ///< wakes the writing thread
  std::condition_variable progress_;  ///< wakes those who wait for it
  std::deque<std::string> lines_;
  std::size_t in_flight_ = 0;
  LossCounter dropped_{kDropReportInterval};
  LossCounter failed_{kFailureReportInterval};
  bool hurried_ = false;
  bool closed_ = false;
  bool drained_ = false;
  bool abandoned_ = false;
};

EventWriter::EventWriter(std::string instance, EventFileSettings settings, std::size_t capacity)
    : filter_(std::move(settings.filter)),
      formatter_(std::move(instance)),
      queue_(std::make_shared<Queue>(std::move(settings.file), capacity)),
      thread_([queue = queue_] { queue->write_until_closed(); }) {}

EventWriter::~EventWriter() {
  finish();
}

void EventWriter::publish(const Event& event, WhenFull when_full) {
  if (lets_through(filter_.event_types, event.type) &&
      lets_through(filter_.cameras, event.camera)) {
    queue_->push(formatter_.format(event) + '\n', when_full);
  }
}

void EventWriter::stop_waiting() {
  queue_->hurry();
}

bool EventWriter::finish() {
  if (thread_.joinable()) {
    // A write to a stalled terminal or network disk cannot be cancelled.
    if (queue_->close_and_drain()) {
      thread_.join();
    } else {
      thread_.detach();
    }
  }
  return queue_->lost() == 0;
}

}  // namespace facetrackd
