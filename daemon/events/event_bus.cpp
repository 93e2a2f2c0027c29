#include "daemon/events/event_bus.h"

#include <spdlog/spdlog.h>

#include "base/random_word.h"
#include "base/threads/running_wait.h"

namespace facetrackd {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kCapacity = 65'536;
/// Files pause while so many events wait, which leaves the rest of the capacity to live cameras.
constexpr std::size_t kBacklogOfFiles = kCapacity / 4;
constexpr std::size_t kBacklogOfOneFile = 64;
constexpr auto kShotTimeout = 1s;
/// All tracks end together at a stop, and their shots queue. The event writer needs a second more.
constexpr auto kShotTimeoutAtStop = 600ms;

}  // namespace

EventBus::EventBus()
    : run_(random_word()), thread_([this](const std::stop_token& stop) { hand_over(stop); }) {}

void EventBus::connect(std::string instance, OutputList outputs) {
  auto route = std::make_shared<const Route>(Route{std::move(instance), std::move(outputs)});
  const std::scoped_lock lock(mutex_);
  route_.swap(route);
}

ShotReceiver EventBus::publish_with_shot(Event event) {
  return
      [this, weak = std::weak_ptr(add(std::move(event), true))](std::shared_ptr<const Shot> shot) {
        const std::scoped_lock lock(mutex_);
        // The event is gone if its shot came too late.
        if (const std::shared_ptr<Pending> pending = weak.lock()) {
          pending->awaits_shot = false;
          pending->has_failed_shot = shot == nullptr;
          pending->event.shot = std::move(shot);
          changed_.notify_all();
        }
      };
}

std::shared_ptr<EventBus::Pending> EventBus::add(Event event, bool awaits_shot) {
  event.published = Clock::now();
  std::unique_lock lock(mutex_);
  if (unfinished_.size() < kCapacity) {
    auto pending = std::make_shared<Pending>(Pending{std::move(event), ++published_, awaits_shot});
    by_camera_[pending->event.camera].push_back(pending);
    unfinished_.insert(pending->number);
    changed_.notify_all();
    return pending;
  }
  lost_.add(1);
  const std::size_t count = lost_.take_report();
  lock.unlock();
  if (count > 0) {
    spdlog::warn("dropped {} events, as the outputs do not take them fast enough", count);
  }
  return nullptr;
}

bool EventBus::has_room(const std::string& camera) const {
  const std::shared_ptr<const Route> current = route();
  const bool have_outputs_room = std::ranges::all_of(current->outputs, &Output::has_room);
  const std::scoped_lock lock(mutex_);
  const auto own = by_camera_.find(camera);
  return have_outputs_room && unfinished_.size() < kBacklogOfFiles &&
         (own == by_camera_.end() || own->second.size() < kBacklogOfOneFile);
}

void EventBus::stop_waiting() {
  const std::shared_ptr<const Route> current = route();
  std::ranges::for_each(current->outputs, &Output::stop_waiting);
  is_hurried_ = true;
}

bool EventBus::flush() {
  std::unique_lock lock(mutex_);
  const std::uint64_t last = published_;
  while (!unfinished_.empty() && *unfinished_.begin() <= last) {
    const std::uint64_t oldest = *unfinished_.begin();
    if (!wait_for_running_time(changed_, lock, kShotTimeout + 100ms,
                               [&] { return !unfinished_.contains(oldest); })) {
      return false;
    }
  }
  return true;
}

std::size_t EventBus::lost() const {
  const std::scoped_lock lock(mutex_);
  return lost_.total();
}

std::shared_ptr<const EventBus::Route> EventBus::route() const {
  const std::scoped_lock lock(mutex_);
  return route_;
}

bool EventBus::is_ready(const Pending& pending) const {
  const auto is_older_than = [&](auto age) { return Clock::now() - pending.event.published > age; };
  return !pending.awaits_shot || (is_hurried_ && is_older_than(kShotTimeoutAtStop)) ||
         (pending.event.when_full == WhenFull::kDrop && is_older_than(kShotTimeout));
}

std::shared_ptr<EventBus::Pending> EventBus::take_oldest_ready() {
  std::shared_ptr<Pending> oldest;
  for (const auto& [camera, queue] : by_camera_) {
    if ((!oldest || queue.front()->number < oldest->number) && is_ready(*queue.front())) {
      oldest = queue.front();
    }
  }
  if (oldest) {
    const auto queue = by_camera_.find(oldest->event.camera);
    queue->second.pop_front();
    if (queue->second.empty()) {
      by_camera_.erase(queue);
    }
  }
  return oldest;
}

void EventBus::hand_over(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !by_camera_.empty(); }) && !stop.stop_requested()) {
    const std::shared_ptr<Pending> pending = take_oldest_ready();
    if (!pending) {
      changed_.wait_for(lock, 20ms);  // to notice a shot that is late
      continue;
    }
    if (pending->awaits_shot) {
      ++late_shots_;
    } else if (!pending->has_failed_shot) {
      lock.unlock();
      deliver(pending->event);
      lock.lock();
    }
    unfinished_.erase(pending->number);
    changed_.notify_all();
  }
}

void EventBus::deliver(Event& event) {
  const std::shared_ptr<const Route> current = route();
  event.instance = current->instance;
  if (event.id.empty()) {
    event.id = fmt::format("{}-{}", run_, ++delivered_);
    if (event.track) {
      event.track->uid = fmt::format("{}-{}-{}", run_, event.camera, event.track->id);
    }
  }
  for (const auto& output : current->outputs) {
    output->accept(event);
  }
}

}  // namespace facetrackd
