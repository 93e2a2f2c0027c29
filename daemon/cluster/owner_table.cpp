#include "daemon/cluster/owner_table.h"

#include <fmt/format.h>

#include <stdexcept>

#include <nlohmann/json.hpp>

namespace facetrackd::cluster {
namespace {

constexpr int kFormatVersion = 1;

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Holding, run, cameras, leaving, leaving_since)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OwnerTable, revision, is_even, capacity, pods, former)

std::string table_text(const OwnerTable& table) {
  nlohmann::json json = table;
  json["version"] = kFormatVersion;
  return json.dump();
}

OwnerTable parse_table(const std::string& text) try {
  if (text.empty()) {
    return {};
  }
  const auto json = nlohmann::json::parse(text);
  if (const int version = json.at("version"); version != kFormatVersion) {
    throw std::runtime_error(
        fmt::format("the table of owners has version {}, which needs a newer release", version));
  }
  return json.get<OwnerTable>();
} catch (const nlohmann::json::exception& error) {
  throw std::runtime_error(fmt::format(
      "the table of owners is damaged; remove its ConfigMap's data, and it is written anew: {}",
      error.what()));
}

}  // namespace facetrackd::cluster
