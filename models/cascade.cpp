#include "models/cascade.h"

#include <algorithm>

namespace facetrackd {

bool Cascade::has_tilted_features() const {
  return std::ranges::any_of(nodes, [](const Node& node) { return node.feature.tilted; });
}

}  // namespace facetrackd
