#pragma once

#include <memory>

#include "daemon/cluster/kubernetes_api.h"
#include "daemon/cluster/owner_table.h"

namespace facetrackd::cluster {

/// The ConfigMap that holds the OwnerTable. For one thread. Methods throw std::exception.
class TableStore {
 public:
  TableStore(const ApiAccess& access, const std::string& cluster, std::stop_token stop);
  ~TableStore();

  /// The latest that this has read or written.
  const OwnerTable& table() const { return table_; }
  /// Whether it has yet to be read, at first or because another writer came first.
  bool is_stale() const { return is_stale_; }

  /// Keeps its table if the stored one is older, as after someone emptied the ConfigMap.
  void read();
  /// Changes nothing, and is stale, if the ConfigMap is no longer as it was read.
  void write(OwnerTable table);

 private:
  const std::string name_;
  KubernetesApi api_;
  std::unique_ptr<KubernetesApi::Object> stored_;  ///< without its table
  OwnerTable table_;
  bool is_stale_ = true;
};

}  // namespace facetrackd::cluster
