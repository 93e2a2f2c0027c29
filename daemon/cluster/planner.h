#pragma once

#include "daemon/cluster/pod_facts.h"

namespace facetrackd::cluster {

/// The table after one step, or an equal one if nothing is to be done.
///
/// Cameras without an owner go to the pods with the most room. An owned camera moves only when its
/// pod is over its capacity, to make room for a heavier one without an owner, or to even out after
/// a pod has joined. It is first marked as leaving, and granted in a later step, once its pod has
/// applied that.
OwnerTable next_table(const OwnerTable& table, const Pods& pods, const CameraLoads& cameras,
                      std::int64_t unix_time);

}  // namespace facetrackd::cluster
