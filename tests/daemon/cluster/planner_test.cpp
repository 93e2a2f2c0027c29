#include "daemon/cluster/planner.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "config/settings.h"
#include "daemon/cluster/membership.h"

namespace facetrackd::cluster {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::int64_t kNow = 1'800'000'000;

using Grant = std::pair<std::string, Serial>;

class Planning : public testing::Test {
 public:
  void join(const std::string& pod, double capacity = 100) {
    pods[pod] = {.run = std::to_string(++runs), .capacity = load_of(capacity)};
  }

  void add_cameras(int count, double weight = 1) {
    for (int number = 0; number < count; ++number) {
      cameras[fmt::format("cam{}", ++added)] = load_of(weight);
    }
  }

  bool step() {
    const OwnerTable before = std::exchange(table, next_table(table, pods, cameras, kNow));
    return table != before;
  }

  void settle() {
    for (int steps = 0; step(); ++steps) {
      ASSERT_LT(steps, 6);
      for (auto& [name, facts] : pods) {
        facts.applied = table.revision;
      }
    }
  }

  std::map<std::string, Grant> grants() const {
    std::map<std::string, Grant> all;
    for (const auto& [pod, holding] : table.pods) {
      for (const auto& [camera, epoch] : holding.cameras) {
        EXPECT_TRUE(all.emplace(camera, Grant(pod, epoch)).second) << camera;
      }
    }
    return all;
  }

  /// The pods that had the cameras whose grants differ now.
  std::vector<std::string> sources_of_moves(const std::map<std::string, Grant>& before) const {
    std::vector<std::string> sources;
    std::map<std::string, Grant> now = grants();
    for (const auto& [camera, grant] : before) {
      if (now[camera] != grant) {
        sources.push_back(grant.first);
      }
    }
    return sources;
  }

  std::vector<double> weights() const {
    std::vector<double> all;
    all.reserve(pods.size());
    for (const auto& [pod, facts] : pods) {
      all.push_back(membership_of(pod, table, pods, cameras).own_weight);
    }
    return all;
  }

  std::size_t unowned() const { return membership_of("", table, pods, cameras).unowned_cameras; }

  Pods pods;
  CameraLoads cameras;
  OwnerTable table;
  int runs = 0;
  int added = 0;
};

TEST_F(Planning, SharesByWeightAndCapacity) {
  join("a", 10);
  join("b", 20);
  add_cameras(2, 4);
  add_cameras(14, 0.5);
  settle();
  EXPECT_THAT(weights(), ElementsAre(5, 10));
}

TEST_F(Planning, ALostPodMovesOnlyItsOwnCameras) {
  for (const char* pod : {"a", "b", "c", "d"}) {
    join(pod);
  }
  add_cameras(30);
  add_cameras(5, 7);
  settle();
  const auto before = grants();
  const std::size_t its_own = table.pods["b"].cameras.size();
  pods.erase("b");
  EXPECT_EQ(unowned(), its_own);
  settle();
  EXPECT_EQ(sources_of_moves(before), std::vector<std::string>(its_own, "b"));
  EXPECT_EQ(unowned(), 0);
  EXPECT_THAT(table.former, ElementsAre(testing::Pair("b", kNow)));
}

TEST_F(Planning, ANewPodGetsItsShareByTheFewestMoves) {
  join("a");
  join("b");
  add_cameras(12);
  settle();
  const auto before = grants();
  join("c");
  settle();
  EXPECT_THAT(weights(), Each(4));
  EXPECT_EQ(sources_of_moves(before).size(), 4);
}

TEST_F(Planning, ACameraIsGrantedOnlyOnceItsOwnerHasStoppedIt) {
  join("a");
  add_cameras(2);
  settle();
  join("b");
  EXPECT_TRUE(step());
  EXPECT_FALSE(step());
  EXPECT_EQ(share_of(table, "a", pods["a"].run).size(), 1);
  EXPECT_THAT(share_of(table, "b", pods["b"].run), IsEmpty());
  pods["a"].applied = table.revision;
  EXPECT_TRUE(step());
  EXPECT_EQ(share_of(table, "b", pods["b"].run).size(), 1);
}

TEST_F(Planning, APodThatJoinsDuringAMoveIsNotLeftOut) {
  join("a");
  add_cameras(12);
  settle();
  join("b");
  step();
  join("c");
  settle();
  EXPECT_THAT(weights(), Each(4));
}

TEST_F(Planning, WhatFitsNowhereHasNoOwnerUntilThereIsRoom) {
  join("a", 5);
  add_cameras(8);
  settle();
  EXPECT_EQ(unowned(), 3);
  pods["a"].capacity = load_of(2);
  settle();
  EXPECT_EQ(unowned(), 6);
  join("b", 6);
  settle();
  EXPECT_THAT(weights(), ElementsAre(2, 6));
}

TEST_F(Planning, LightCamerasMakeRoomForAHeavyOneThatLostItsPod) {
  for (const char* pod : {"a", "b", "c"}) {
    join(pod, 10);
  }
  add_cameras(1, 8);
  add_cameras(10);
  settle();
  ASSERT_THAT(weights(), ElementsAre(8, 5, 5));
  const auto before = grants();
  pods.erase("a");
  step();
  EXPECT_TRUE(share_of(table, "b", pods["b"].run).contains("cam1"));
  pods["b"].applied = table.revision;
  settle();
  EXPECT_THAT(weights(), ElementsAre(10, 8));
  EXPECT_THAT(sources_of_moves(before), ElementsAre("a", "b", "b", "b"));
}

TEST_F(Planning, NothingMovesForACameraThatWouldStillNotFit) {
  join("a", 10);
  join("b", 10);
  add_cameras(14);
  settle();
  add_cameras(1, 7);
  EXPECT_FALSE(step());
}

TEST_F(Planning, EvensOutWhenPodsRaiseTheirCapacityOneByOne) {
  for (const char* pod : {"a", "b", "c"}) {
    join(pod, 3);
  }
  add_cameras(12);
  for (auto& [pod, facts] : pods) {
    settle();
    facts.capacity = load_of(10);
  }
  settle();
  EXPECT_THAT(weights(), ElementsAre(4, 4, 4));
}

TEST_F(Planning, NoPodGetsMoreCamerasThanADaemonTakes) {
  join("a");
  add_cameras(kMaxCameras + 3, 0.01);
  settle();
  EXPECT_EQ(unowned(), 3);
}

TEST_F(Planning, ChangingSomeCamerasMovesNoOthers) {
  join("a");
  join("b");
  add_cameras(8);
  settle();
  for (const auto& [camera, epoch] : table.pods["a"].cameras) {
    cameras.erase(camera);
  }
  const Epochs kept = table.pods["b"].cameras;
  add_cameras(1);
  settle();
  EXPECT_EQ(table.pods["b"].cameras, kept);
  EXPECT_THAT(weights(), ElementsAre(1, 4));
}

TEST_F(Planning, DisabledCamerasAreSpreadToo) {
  join("a");
  join("b");
  add_cameras(6, 0);
  settle();
  EXPECT_EQ(table.pods["a"].cameras.size(), 3);
}

TEST_F(Planning, EpochsRiseForAPodThatJoinsAgainAndAfterTheTableIsLost) {
  join("a");
  add_cameras(1);
  settle();
  const Serial first = grants()["cam1"].second;
  join("a");
  EXPECT_THAT(share_of(table, "a", pods["a"].run), IsEmpty());
  settle();
  const Serial second = grants()["cam1"].second;
  EXPECT_GT(second, first);
  pods["a"].seen = std::exchange(table, {}).revision;
  settle();
  EXPECT_GT(grants()["cam1"].second, second);
}

/// Pods come and go, and apply tables late.
class RandomPlanning : public Planning {
 public:
  int below(int limit) { return static_cast<int>(random() % limit); }

  void change_something() {
    const std::string pod = fmt::format("pod{}", below(6));
    switch (below(8)) {
      case 0:
        join(pod, 5 + below(30));
        running.erase(pod);
        break;
      case 1:
        pods.erase(pod);
        running.erase(pod);
        break;
      case 2:
        cameras[fmt::format("cam{}", below(40))] = load_of(below(5));
        break;
      default:
        if (pods.contains(pod)) {
          running[pod] = share_of(table, pod, pods[pod].run);
          pods[pod].applied = table.revision;
        }
    }
  }

  void expect_one_owner_for_each_camera_and_epoch() {
    std::set<std::string> seen;
    for (const auto& [pod, share] : running) {
      for (const auto& [camera, epoch] : share) {
        EXPECT_TRUE(seen.insert(camera).second) << camera << " runs twice";
        EXPECT_EQ(run_of_epoch.emplace(epoch, pods[pod].run).first->second, pods[pod].run);
        EXPECT_GE(epoch, std::exchange(last_epoch[camera], epoch));
      }
    }
  }

  std::mt19937 random{1};
  std::map<std::string, Epochs> running;
  std::map<Serial, std::string> run_of_epoch;
  Epochs last_epoch;
};

TEST_F(RandomPlanning, NoCameraRunsTwiceAndNoPodIsOverloaded) {
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    change_something();
    step();
    expect_one_owner_for_each_camera_and_epoch();
    for (const auto& [pod, facts] : pods) {
      Load load = 0;
      for (const auto& [camera, epoch] : share_of(table, pod, facts.run)) {
        load += cameras[camera];
      }
      EXPECT_LE(load, facts.capacity);
    }
  }
  EXPECT_GT(run_of_epoch.size(), 100);
  settle();
}

}  // namespace
}  // namespace facetrackd::cluster
