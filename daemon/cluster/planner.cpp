#include "daemon/cluster/planner.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "config/settings.h"

namespace facetrackd::cluster {
namespace {

constexpr std::size_t kMostFormerPods = 500;

/// A pod as it will be once the pending moves are done.
struct Planned {
  double fullness_with(Load more) const {
    return static_cast<double>(load + more) / static_cast<double>(facts->capacity);
  }
  bool has_room_for(Load more) const {
    return count < kMaxCameras && load + more <= facts->capacity;
  }
  void add(Load more) {
    load += more;
    ++count;
  }
  void remove(Load less) {
    load -= less;
    --count;
  }

  std::string name;
  const PodFacts* facts = nullptr;
  Holding* holding = nullptr;
  Load load = 0;
  std::size_t count = 0;
  std::multimap<Load, std::string> staying;  ///< the cameras that it holds and keeps
  std::vector<std::string> granted;          ///< those that it gets in this step
  bool has_new_leavers = false;
};

void follow_members(OwnerTable& table, const Pods& pods, std::int64_t unix_time) {
  std::erase_if(table.pods, [&](const auto& entry) {
    const auto pod = pods.find(entry.first);
    if (pod == pods.end()) {
      table.former[entry.first] = unix_time;
    }
    return pod == pods.end() || pod->second.run != entry.second.run;
  });
  Load capacity = 0;
  for (const auto& [name, facts] : pods) {
    capacity += facts.capacity;
    if (table.pods.try_emplace(name, Holding{.run = facts.run}).second) {
      table.is_even = false;
      table.former.erase(name);
    }
  }
  // Pods learn of a higher capacity one by one, and the first takes all that had no room.
  if (std::exchange(table.capacity, capacity) < capacity) {
    table.is_even = false;
  }
  while (table.former.size() > kMostFormerPods) {
    table.former.erase(
        std::ranges::min_element(table.former, {}, [](const auto& pod) { return pod.second; }));
  }
}

/// Changes a table whose pods are the members.
class Plan {
 public:
  Plan(OwnerTable& table, const Pods& pods, const CameraLoads& cameras) : cameras_(cameras) {
    for (auto& [name, holding] : table.pods) {
      Planned& pod = pods_.emplace_back(Planned{name, &pods.at(name), &holding});
      std::erase_if(holding.cameras, [&](const auto& held) {
        return !cameras.contains(held.first) && !holding.leaving.contains(held.first);
      });
      for (const auto& [camera, epoch] : holding.cameras) {
        if (!holding.leaving.contains(camera)) {
          pod.add(pod.staying.emplace(cameras.at(camera), camera)->first);
          placed_.insert(camera);
        }
      }
    }
  }

  /// Returns whether a move has yet to be finished.
  bool follow_moves() {
    bool is_any_pending = false;
    for (const Planned& from : pods_) {
      Holding& holding = *from.holding;
      const bool are_stopped = from.facts->applied >= holding.leaving_since;
      for (const auto& [camera, destination] : holding.leaving) {
        const auto to = std::ranges::find(pods_, destination, &Planned::name);
        const auto load = cameras_.find(camera);
        const bool fits =
            to != pods_.end() && load != cameras_.end() && to->has_room_for(load->second);
        if (fits) {
          to->add(load->second);
        }
        if (fits || !are_stopped) {
          placed_.insert(camera);
        }
        if (are_stopped) {
          holding.cameras.erase(camera);
        }
        if (are_stopped && fits) {
          to->granted.push_back(camera);
        }
      }
      is_any_pending |= !holding.leaving.empty();
      if (are_stopped) {
        holding.leaving.clear();
      }
    }
    return is_any_pending;
  }

  void relieve_overloaded() {
    for (Planned& pod : pods_) {
      while (pod.load > pod.facts->capacity) {
        const auto enough = pod.staying.lower_bound(pod.load - pod.facts->capacity);
        const auto camera = enough != pod.staying.end() ? enough : std::prev(enough);
        move(pod, camera, best_for(camera->first));
      }
    }
  }

  void place_unowned() {
    std::multimap<Load, std::string, std::greater<>> unowned;
    for (const auto& [camera, load] : cameras_) {
      if (!placed_.contains(camera)) {
        unowned.emplace(load, camera);
      }
    }
    Load without_room = 0;  // so that the search is not repeated for equal cameras
    for (const auto& [load, camera] : unowned) {
      Planned* to = best_for(load);
      if (to == nullptr && load > 0 && load != without_room) {
        to = make_room_for(load);
      }
      if (to == nullptr) {
        without_room = load;
      } else {
        to->add(load);
        to->granted.push_back(camera);
      }
    }
  }

  void even_out() {
    const auto fullness = [](const Planned* pod) { return pod->fullness_with(0); };
    std::vector<Planned*> givers;
    givers.reserve(pods_.size());
    for (Planned& pod : pods_) {
      givers.push_back(&pod);
    }
    while (!givers.empty()) {
      const auto fullest = std::ranges::max_element(givers, {}, fullness);
      if (!move_one_from(**fullest)) {
        givers.erase(fullest);
      }
    }
  }

  /// Gives the new owners their epochs, and returns the table's revision.
  Serial number_after(Serial last) {
    for (const Planned& pod : pods_) {
      last += pod.granted.empty() ? 0 : 1;
      for (const std::string& camera : pod.granted) {
        pod.holding->cameras[camera] = last;
      }
    }
    ++last;
    for (const Planned& pod : pods_) {
      if (pod.has_new_leavers) {
        pod.holding->leaving_since = last;
      }
    }
    return last;
  }

 private:
  using Held = std::multimap<Load, std::string>::iterator;
  using Moves = std::vector<std::pair<Held, Planned*>>;

  /// Null if it fits nowhere. Disabled cameras spread by their number, for when they are enabled.
  Planned* best_for(Load load, const Planned* except = nullptr) {
    const auto rank = [&](const Planned& pod) {
      return std::pair(load > 0 ? pod.fullness_with(load) : 0, pod.count);
    };
    Planned* best = nullptr;
    for (Planned& pod : pods_) {
      if (&pod != except && pod.has_room_for(load) &&
          (best == nullptr || rank(pod) < rank(*best))) {
        best = &pod;
      }
    }
    return best;
  }

  /// Moves lighter cameras off one pod, and returns that. Null if that gives no pod the room.
  Planned* make_room_for(Load load) {
    for (Planned& pod : pods_) {
      if (const Moves moves = moves_that_make_room(pod, load); !moves.empty()) {
        for (const auto& [camera, to] : moves) {
          move(pod, camera, to);
        }
        return &pod;
      }
    }
    return nullptr;
  }

  /// The pod's lightest cameras, or none if the others cannot take enough. It changes nothing.
  Moves moves_that_make_room(Planned& from, Load wanted) {
    Moves moves;
    Load lacking = from.load + wanted - from.facts->capacity;
    for (auto camera = from.staying.upper_bound(0); lacking > 0 && camera != from.staying.end();
         ++camera) {
      Planned* to = best_for(camera->first, &from);
      if (to == nullptr) {
        break;
      }
      to->add(camera->first);
      moves.emplace_back(camera, to);
      lacking -= camera->first;
    }
    for (const auto& [camera, to] : moves) {
      to->remove(camera->first);
    }
    return lacking > 0 ? Moves() : moves;
  }

  static void move(Planned& from, Held camera, Planned* to) {
    from.holding->leaving[camera->second] = to != nullptr ? to->name : "";
    from.has_new_leavers = true;
    from.remove(camera->first);
    if (to != nullptr) {
      to->add(camera->first);
    }
    from.staying.erase(camera);
  }

  /// Makes the move that leaves the fuller of its two pods the least full, if that is a gain.
  bool move_one_from(Planned& from) {
    double least = from.fullness_with(0);
    std::optional<std::pair<Held, Planned*>> best;
    for (auto camera = from.staying.upper_bound(0); camera != from.staying.end();
         camera = from.staying.upper_bound(camera->first)) {
      const Load load = camera->first;
      if (Planned* to = best_for(load)) {
        if (const double fuller = std::max(from.fullness_with(-load), to->fullness_with(load));
            fuller < least) {
          least = fuller;
          best = {camera, to};
        }
      }
    }
    if (best) {
      move(from, best->first, best->second);
    }
    return best.has_value();
  }

  const CameraLoads& cameras_;
  std::vector<Planned> pods_;
  std::set<std::string> placed_;
};

}  // namespace

OwnerTable next_table(const OwnerTable& table, const Pods& pods, const CameraLoads& cameras,
                      std::int64_t unix_time) {
  OwnerTable next = table;
  follow_members(next, pods, unix_time);
  Plan plan(next, pods, cameras);
  const bool has_moves = plan.follow_moves();
  plan.relieve_overloaded();
  plan.place_unowned();
  // Cameras that are on their way cannot move again yet.
  if (!next.is_even && !has_moves) {
    plan.even_out();
    next.is_even = true;
  }
  Serial last = std::max(table.revision, unix_time);
  for (const auto& [name, facts] : pods) {
    last = std::max(last, facts.seen);
  }
  const Serial revision = plan.number_after(last);
  if (next != table) {
    next.revision = revision;
  }
  return next;
}

}  // namespace facetrackd::cluster
