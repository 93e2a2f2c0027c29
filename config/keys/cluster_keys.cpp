#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "config/addresses.h"
#include "config/keys/keys.h"

namespace facetrackd {
namespace {

/// Kubernetes' limit for a label's value, and for a host's name.
constexpr std::size_t kLongestObjectName = 63;
constexpr double kMaxCapacity = 1'000'000;

std::string as_object_name(std::string name) {
  const auto is_plain_at = [&](std::size_t index) {
    return name[index] != '-' && name[index] != '.';
  };
  if (name.empty() || name.size() > kLongestObjectName ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string::npos ||
      !is_plain_at(0) || !is_plain_at(name.size() - 1)) {
    throw ConfigError(fmt::format("expected up to {} of a-z and 0-9, with - or . only between them",
                                  kLongestObjectName));
  }
  return name;
}

constexpr Key<ClusterSettings> kKubernetesKeys[] = {
    {"name", [](auto& f, auto& to) { to.name = as_object_name(f.text()); }},
    {"capacity", [](auto& f, auto& to) { to.capacity = f.number(kMinWeight, kMaxCapacity); }},
    {"pod", [](auto& f, auto& to) { to.pod = as_object_name(f.text()); }},
    {"address", [](auto& f, auto& to) { to.address = parse_host(f.text()); }},
    {"service_account", [](auto& f, auto& to) { to.service_account = f.path(); }},
};

void read_kubernetes(const Field& field, ClusterSettings& cluster) {
  field.read(kKubernetesKeys, cluster);
  if (!field.find("name")) {
    field.report("needs a name, which all pods that share the cameras have in common");
  }
}

constexpr Key<ClusterSettings> kClusterKeys[] = {
    {"kubernetes", read_kubernetes},
};

}  // namespace

void read_cluster(const Field& field, Settings& settings) {
  ClusterSettings& cluster = settings.cluster.emplace();
  cluster.pod = lower_case(settings.instance);  // which is still the host's name
  field.read(kClusterKeys, cluster);
  if (!field.find("kubernetes")) {
    field.report("needs the key kubernetes");
  }
  settings.instance = cluster.pod;
}

void check_shared_camera(const Field& field, const CameraDraft& camera,
                         const ClusterSettings& cluster) {
  const SourceSettings& source = camera.source;
  if (camera.has_source && source.kind == SourceKind::kFile && !(source.loop && source.pace)) {
    field.report(
        "in a cluster a file needs loop: true and pace: true, since each new owner plays it again");
  }
  if (camera.enabled && camera.weight > cluster.capacity) {
    field.report(fmt::format("its weight of {} is more than a pod's capacity of {}", camera.weight,
                             cluster.capacity));
  }
}

}  // namespace facetrackd
