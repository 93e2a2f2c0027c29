#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace facetrackd {

/// Of a reload.
struct Verdict {
  bool is_accepted = false;
  std::string text;
};

std::string verdict_json(const Verdict& verdict);

/// Runs reloads one at a time on its own thread, since compiling a new model takes seconds.
/// Requests that come during one share the next.
class Reloader {
 public:
  using Listener = std::function<void(const Verdict&)>;

  /// `reload` must not throw.
  explicit Reloader(std::function<Verdict()> reload);

  void request(Listener listener);

 private:
  void serve(const std::stop_token& stop);

  std::function<Verdict()> reload_;
  std::mutex mutex_;
  std::condition_variable_any requested_;
  std::vector<Listener> waiting_;
  std::jthread thread_;
};

}  // namespace facetrackd
