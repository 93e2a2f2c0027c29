#pragma once

#include <memory>
#include <span>
#include <vector>

#include "config/settings.h"
#include "daemon/outputs/history/reading/count_source.h"
#include "daemon/outputs/history/reading/question.h"

namespace facetrackd::history {

/// The counts of one period after another. Each has a row for every series: those that the cameras
/// have now, and those that have counted since the range began. Methods throw std::runtime_error.
class Report {
 public:
  static constexpr std::string_view kCsvHeader =
      "period,camera,kind,name,direction,count,mean_dwell,blind_seconds\n";

  /// The source is of the question's camera. Throws std::invalid_argument for a bad question.
  Report(std::shared_ptr<CountSource> source, std::span<const CameraSettings> cameras,
         const Question& question, Period by);

  bool is_done() const { return next_ >= to_; }
  /// Where the next period begins.
  Millis next() const { return next_; }

  /// These give the rows of some whole periods, and move on. JSON objects come with commas between.
  std::string next_csv();
  std::string next_json();

 private:
  struct Series {
    SeriesKey key;
    std::string csv;   ///< its cells
    std::string json;  ///< its members
  };

  struct Row {
    const std::string& period;
    const Series& series;
    Sum sum;
    std::int64_t blind_seconds = 0;
  };

  void find_range(const TimeRange& range, const Outline& outline);
  void find_series(std::span<const CameraSettings> cameras, const std::string& only,
                   const Outline& outline);
  std::vector<Millis> next_edges();
  template <typename Write>
  void write_rows(Write write);

  const std::shared_ptr<CountSource> source_;
  const Period by_;
  Calendar calendar_;
  std::vector<Series> series_;  ///< in the order of the rows
  Millis next_ = 0;
  Millis to_ = 0;
  Millis sight_known_until_ = 0;
};

}  // namespace facetrackd::history
