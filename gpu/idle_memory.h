#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <iterator>
#include <mutex>
#include <utility>

namespace facetrackd::gpu {

/// The buffers of frames that have gone, for later frames of the same size. Thread-safe.
template <typename Buffer>
class IdleMemory {
 public:
  /// An empty buffer, if none fits.
  Buffer take(std::size_t bytes) {
    // Cameras of mixed sizes need some spare memory of each. Past this, sizes have changed for
    // good.
    constexpr std::size_t kMostMisfits = 64;
    Buffer memory;
    const std::scoped_lock lock(mutex_);
    const auto fitting = std::ranges::find(idle_.rbegin(), idle_.rend(), bytes, &Buffer::capacity);
    if (fitting != idle_.rend()) {
      memory = std::move(*fitting);
      idle_.erase(std::next(fitting).base());
    } else if (idle_.size() > kMostMisfits) {
      idle_.pop_front();
    }
    return memory;
  }

  void keep(Buffer memory) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(memory));
  }

 private:
  std::mutex mutex_;
  std::deque<Buffer> idle_;  ///< longest idle first
};

}  // namespace facetrackd::gpu
