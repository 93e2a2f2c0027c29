#include "daemon/cluster/leases.h"

#include <fmt/chrono.h>

#include <ctime>
#include <limits>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace facetrackd::cluster {
namespace {

using Object = KubernetesApi::Object;

constexpr const char* kLabel = "facetrackd/cluster";
constexpr const char* kAddress = "facetrackd/address";
constexpr const char* kCapacity = "facetrackd/capacity-hundredths";
constexpr const char* kSeen = "facetrackd/seen";
constexpr const char* kApplied = "facetrackd/applied";
constexpr const char* kUnknown = "facetrackd/unknown-cameras";

Lease lease_in(const Object& object) {
  const Object& metadata = object.at("metadata");
  const Object notes = metadata.value("annotations", Object::object());
  const auto number = [&](const char* key, std::int64_t least) {
    constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max() / 2;
    return number_within(notes.value(key, ""), least, kMost).value_or(least);
  };
  return {.pod = metadata.at("name"),
          .uid = metadata.at("uid"),
          .version = metadata.at("resourceVersion"),
          .facts = {.run = object.at("spec").value("holderIdentity", ""),
                    .address = notes.value(kAddress, ""),
                    .capacity = number(kCapacity, 1),
                    .seen = number(kSeen, 0),
                    .applied = number(kApplied, 0),
                    .unknown = number(kUnknown, 0)}};
}

std::optional<Lease> lease_if_any(const std::optional<Object>& object) {
  return object ? std::optional(lease_in(*object)) : std::nullopt;
}

/// Each renewal must differ from the last, or the server would not store it.
std::string micro_time() {
  const auto now = std::chrono::system_clock::now();
  const auto second = std::chrono::floor<std::chrono::seconds>(now);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(second)),
                     std::chrono::floor<std::chrono::microseconds>(now - second).count());
}

}  // namespace

Leases::Leases(const ApiAccess& access, std::string cluster, std::stop_token stop)
    : cluster_(std::move(cluster)),
      api_(access, "apis/coordination.k8s.io/v1", "leases", std::move(stop)) {}

LeaseList Leases::list() {
  const Object list = api_.list(selector());
  LeaseList result{.version = list.at("metadata").at("resourceVersion")};
  for (const Object& item : list.at("items")) {
    result.leases.push_back(lease_in(item));
  }
  return result;
}

std::optional<Lease> Leases::get(const std::string& pod) {
  return lease_if_any(api_.get(pod));
}

std::optional<Lease> Leases::write(const Lease& lease) {
  const PodFacts& facts = lease.facts;
  Object metadata{{"name", lease.pod},
                  {"labels", {{kLabel, cluster_}}},
                  {"annotations",
                   {{kAddress, facts.address},
                    {kCapacity, std::to_string(facts.capacity)},
                    {kSeen, std::to_string(facts.seen)},
                    {kApplied, std::to_string(facts.applied)},
                    {kUnknown, std::to_string(facts.unknown)}}},
                  // Clears them, which halves what each pod's watch has to read.
                  {"managedFields", Object::array({Object::object()})}};
  if (!lease.uid.empty()) {
    // Without the uid, an update would bring back a Lease that has been deleted.
    metadata["uid"] = lease.uid;
    metadata["resourceVersion"] = lease.version;
  }
  const Object object{{"apiVersion", "coordination.k8s.io/v1"},
                      {"kind", "Lease"},
                      {"metadata", metadata},
                      {"spec",
                       {{"holderIdentity", facts.run},
                        {"leaseDurationSeconds", kLeaseDuration.count()},
                        {"renewTime", micro_time()}}}};
  return lease_if_any(lease.uid.empty() ? api_.create(object) : api_.replace(object));
}

void Leases::remove_unless_renewed(const Lease& lease) {
  api_.remove(lease.pod, {{"resourceVersion", lease.version}});
}

void Leases::release(const Lease& lease) {
  api_.set_timeout(std::chrono::seconds(2));
  api_.remove(lease.pod, {{"uid", lease.uid}});
}

void Leases::watch(const std::string& version, const std::function<void(Lease, bool)>& tell) {
  api_.watch(selector(), version,
             [&](const Object& object, bool is_deleted) { tell(lease_in(object), is_deleted); });
}

std::string Leases::selector() const {
  return fmt::format("{}%3D{}", kLabel, cluster_);
}

}  // namespace facetrackd::cluster
