#include "daemon/pipeline/inbox.h"

#include <algorithm>
#include <utility>

namespace facetrackd {
namespace {

bool is_ready(const Arrival& arrival) {
  const WaitingFrame* frame = frame_in(arrival);
  return frame == nullptr || !frame->stamp.is_scanned || frame->detections.has_value();
}

bool is_expendable(const Arrival& arrival) {
  const WaitingFrame* frame = frame_in(arrival);
  return frame != nullptr && !frame->stamp.is_scanned;
}

}  // namespace

Inbox::Pushed Inbox::push(Lane& lane, Arrival arrival) {
  std::unique_lock lock(mutex_);
  bool lost = false;
  if (lane.is_live_ && lane.arrivals_.size() >= kLaneCapacity) {
    const auto oldest = std::ranges::find_if(lane.arrivals_, is_expendable);
    lost = oldest != lane.arrivals_.end();
    if (lost) {
      lane.arrivals_.erase(oldest);
    }
  }
  lane.has_room_.wait(lock,
                      [&] { return lane.is_closed_ || lane.arrivals_.size() < kLaneCapacity; });
  if (!lane.is_closed_) {
    lane.is_closed_ = std::holds_alternative<FeedFinished>(arrival);
    lane.arrivals_.push_back(std::move(arrival));
    offer(lane);
  }
  return {lost, lane.arrivals_.size()};
}

void Inbox::complete_scan(Lane& lane, WaitingFrame& frame, std::vector<Detection> detections) {
  const std::scoped_lock lock(mutex_);
  frame.detections = std::move(detections);
  offer(lane);
}

std::vector<Inbox::Taken> Inbox::take(std::size_t most, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::vector<Taken> batch;
  while (batch.empty() && has_ready_.wait(lock, stop, [this] { return !ready_.empty(); })) {
    while (!ready_.empty() && batch.size() < most) {
      Lane& lane = *ready_.front();
      ready_.pop_front();
      // Dropping or closing may have taken away what was offered.
      if (lane.arrivals_.empty() || !is_ready(lane.arrivals_.front())) {
        lane.is_offered_ = false;
        continue;
      }
      batch.push_back({&lane, std::move(lane.arrivals_.front())});
      lane.arrivals_.pop_front();
      lane.has_room_.notify_one();
    }
  }
  return batch;
}

void Inbox::release(const std::vector<Taken>& batch) {
  const std::scoped_lock lock(mutex_);
  for (const Taken& taken : batch) {
    taken.lane->is_offered_ = false;
    offer(*taken.lane);
  }
}

void Inbox::close(Lane& lane, std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(lane.is_closed_, true)) {
    lane.arrivals_.emplace_back(FeedFinished{.reason = std::string(reason)});
  }
  std::erase_if(lane.arrivals_,
                [](const Arrival& arrival) { return frame_in(arrival) != nullptr; });
  lane.has_room_.notify_one();
  offer(lane);
}

bool Inbox::is_closed(const Lane& lane) {
  const std::scoped_lock lock(mutex_);
  return lane.is_closed_;
}

void Inbox::offer(Lane& lane) {
  if (!lane.is_offered_ && !lane.arrivals_.empty() && is_ready(lane.arrivals_.front())) {
    lane.is_offered_ = true;
    ready_.push_back(&lane);
    has_ready_.notify_one();
  }
}

}  // namespace facetrackd
