#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace facetrackd::cluster {

/// Revisions and epochs come from one counter, which never falls behind the clock's seconds. So
/// they also rise when the table is lost and made anew.
using Serial = std::int64_t;

/// Each camera's epoch.
using Epochs = std::map<std::string, Serial>;

/// The cameras of one pod.
struct Holding {
  std::string run;  ///< a pod that joins again is another owner
  Epochs cameras;
  /// Those of them that it must stop, each with the pod that gets it then, or an empty name.
  std::map<std::string, std::string> leaving;
  Serial leaving_since = 0;  ///< the revision that last added to those

  bool operator==(const Holding&) const = default;
};

/// Who owns which camera.
struct OwnerTable {
  Serial revision = 0;
  /// False from a pod's joining, or a rise in capacity, until moves are planned for that.
  bool is_even = true;
  std::int64_t capacity = 0;  ///< of all pods, in hundredths
  std::map<std::string, Holding> pods;
  std::map<std::string, std::int64_t> former;  ///< when each pod left, in Unix time

  bool operator==(const OwnerTable&) const = default;
};

std::string table_text(const OwnerTable& table);

/// An empty text is an empty table. Throws std::runtime_error.
OwnerTable parse_table(const std::string& text);

}  // namespace facetrackd::cluster
