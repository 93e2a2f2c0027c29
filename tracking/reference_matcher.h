#pragma once

#include "tracking/matcher.h"

namespace facetrackd {

/// The plain matcher, which every other must equal.
class ReferenceMatcher final : public Matcher {
 public:
  std::vector<Match> match(std::span<const Search> searches) override;
};

}  // namespace facetrackd
