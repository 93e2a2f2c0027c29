#include "daemon/cluster/table_store.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

namespace facetrackd::cluster {
namespace {

using Object = KubernetesApi::Object;

constexpr const char* kKey = "owners.json";

}  // namespace

TableStore::TableStore(const ApiAccess& access, const std::string& cluster, std::stop_token stop)
    : name_(cluster + "-owners"), api_(access, "api/v1", "configmaps", std::move(stop)) {}

TableStore::~TableStore() = default;

void TableStore::read() {
  std::optional<Object> object = api_.get(name_);
  if (!object) {
    throw std::runtime_error(
        fmt::format("the ConfigMap {} is missing; create it, without data", name_));
  }
  OwnerTable table = parse_table(object->value("data", Object::object()).value(kKey, ""));
  if (table.revision >= table_.revision) {
    table_ = std::move(table);
  }
  object->erase("data");
  stored_ = std::make_unique<Object>(*std::move(object));
  is_stale_ = false;
}

void TableStore::write(OwnerTable table) {
  Object object = *stored_;
  object["data"][kKey] = table_text(table);
  is_stale_ = true;  // a request that fails may have been carried out
  if (std::optional<Object> written = api_.replace(object)) {
    (*stored_)["metadata"] = written->at("metadata");
    table_ = std::move(table);
    is_stale_ = false;
  }
}

}  // namespace facetrackd::cluster
