// What a report is made of, in a form that adds up over several histories.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "daemon/outputs/history/reading/calendar.h"

namespace facetrackd::history {

using SeriesKey = std::array<std::string, 4>;  ///< camera, kind, name and direction

/// What a history holds, at any time.
struct Outline {
  Millis first = kEndOfTime;           ///< of its events and its sight
  Millis last = 0;                     ///< of its events
  std::map<SeriesKey, Millis> latest;  ///< when each series last counted
};

struct Sum {
  Sum& operator+=(const Sum& other) {
    count += other.count;
    stays += other.stays;
    dwell += other.dwell;
    return *this;
  }

  std::int64_t count = 0;
  std::int64_t stays = 0;
  Millis dwell = 0;
};

/// From when until when a camera saw.
using SeenStretch = std::pair<Millis, Millis>;

/// What a history holds for some consecutive periods.
struct Tally {
  std::map<SeriesKey, std::vector<Sum>> sums;  ///< one for each period; idle series are left out
  std::map<std::string, std::vector<SeenStretch>> sight;  ///< by camera; they may overlap
};

/// One history or several, of all cameras or of one. Methods throw std::runtime_error.
class CountSource {
 public:
  virtual ~CountSource() = default;

  virtual Outline outline() = 0;
  /// A period runs from one edge to the next.
  virtual Tally tally(std::span<const Millis> edges) = 0;
  /// For one call of `tally`.
  virtual std::size_t most_periods() const { return SIZE_MAX; }
};

}  // namespace facetrackd::history
