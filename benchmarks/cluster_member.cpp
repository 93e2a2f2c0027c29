// One pod's ownership code without video, for cluster.py. It writes a line `TIME CAMERA EPOCH` for
// each camera that it would start, and with an epoch of 0 for each that it would stop.

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <cstdio>
#include <span>

#include "daemon/cluster/member.h"

namespace {

using namespace facetrackd;
using namespace facetrackd::cluster;

void print_changes(const Epochs& before, const Epochs& now) {
  const std::chrono::duration<double> time = Clock::now().time_since_epoch();
  for (const auto& [camera, epoch] : before) {
    if (!now.contains(camera)) {
      fmt::print("{} {} 0\n", time.count(), camera);
    }
  }
  for (const auto& [camera, epoch] : now) {
    if (const auto old = before.find(camera); old == before.end() || old->second != epoch) {
      fmt::print("{} {} {}\n", time.count(), camera, epoch);
    }
  }
  std::fflush(stdout);
}

void run(const std::string& account, const std::string& pod, int cameras, double capacity) {
  sigset_t stop_signal;
  sigemptyset(&stop_signal);
  sigaddset(&stop_signal, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signal, nullptr);

  Offer offer{.capacity = load_of(capacity), .address = "192.0.2.100:8420"};
  for (int number = 0; number < cameras; ++number) {
    offer.cameras[fmt::format("shop-{:04}-entrance-{}", number / 10, number % 10)] = load_of(1);
  }
  Member member(access_in_pod(account), "shop", pod, offer, std::make_shared<ClusterView>());
  auto running = std::make_shared<const Share>();
  constexpr timespec kTickOfDaemon{.tv_sec = 0, .tv_nsec = 25'000'000};
  while (sigtimedwait(&stop_signal, nullptr, &kTickOfDaemon) != SIGTERM) {
    if (const auto share = member.share(); share != running) {
      print_changes(running->cameras, share->cameras);
      member.confirm(*share);
      running = share;
    }
  }
  print_changes(running->cameras, {});
  member.leave();
}

}  // namespace

int main(int count, char** words) try {
  const std::span arguments(words, count);
  if (arguments.size() != 5) {
    throw std::invalid_argument("usage: cluster_member ACCOUNT_FOLDER POD CAMERAS CAPACITY");
  }
  spdlog::set_level(spdlog::level::off);  // its lines would mix with the results
  run(arguments[1], arguments[2], std::stoi(arguments[3]), std::stod(arguments[4]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
