#include "daemon/outputs/history/reading/report.h"

#include <fmt/compile.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/json.h"
#include "daemon/outputs/history/reading/csv_cell.h"
#include "daemon/outputs/history/sight.h"

namespace facetrackd::history {
namespace {

constexpr std::size_t kRowsAtOnce = 50'000;
/// Over eleven years. No range of times has as many days.
constexpr Millis kMostHours = 100'000;

/// In seconds, without the zeros at its end.
std::string mean_text(const Sum& sum, const char* otherwise) {
  if (sum.stays == 0) {
    return otherwise;
  }
  const Millis mean = (sum.dwell + sum.stays / 2) / sum.stays;
  return fmt::format(FMT_COMPILE("{}"), static_cast<double>(mean) / kSecond);
}

/// For each period, how much of it is before `known_until` and in no stretch.
std::vector<Millis> blind_times(std::vector<SeenStretch> sight, std::span<const Millis> edges,
                                Millis known_until) {
  std::ranges::sort(sight);
  auto stretch = sight.begin();
  Millis seen_until = 0;
  std::vector<Millis> blind(edges.size() - 1);
  for (std::size_t period = 0; period < blind.size(); ++period) {
    const Millis end = std::min(edges[period + 1], known_until);
    seen_until = std::max(seen_until, edges[period]);
    for (; stretch != sight.end() && stretch->first < end; ++stretch) {
      blind[period] += std::max<Millis>(stretch->first - seen_until, 0);
      seen_until = std::max(seen_until, stretch->second);
    }
    blind[period] += std::max<Millis>(end - seen_until, 0);
  }
  return blind;
}

}  // namespace

Report::Report(std::shared_ptr<CountSource> source, std::span<const CameraSettings> cameras,
               const Question& question, Period by)
    : source_(std::move(source)), by_(by) {
  const TimeRange range(question);
  calendar_ = range.calendar;
  const Outline outline = source_->outline();
  find_range(range, outline);
  find_series(cameras, question.camera, outline);
}

void Report::find_range(const TimeRange& range, const Outline& outline) {
  const Millis now = time_now();
  const Millis last = std::max(now, outline.last);
  next_ = range.from.value_or(
      std::max<Millis>(calendar_.start_of(by_, std::min(outline.first, now)), 0));
  to_ = std::min(range.to.value_or(kEndOfTime), calendar_.start_of_next(by_, last));
  if (by_ == Period::kHourly && to_ - next_ > kMostHours * kHour) {
    throw std::invalid_argument(
        fmt::format("from and to span more than the limit of {} hours: {} to {}", kMostHours,
                    calendar_.text(next_), calendar_.text(to_)));
  }
  sight_known_until_ = last - 2 * kSightInterval;
}

void Report::find_series(std::span<const CameraSettings> cameras, const std::string& only,
                         const Outline& outline) {
  std::vector<SeriesKey> shown;
  bool is_camera_known = only.empty();
  const auto show = [&](const std::string& camera, const std::string& kind,
                        const std::string& name) {
    if (only.empty() || camera == only) {
      is_camera_known = true;
      shown.push_back({camera, "faces"});
      shown.push_back({camera, kind, name, kind == "line" ? "in" : ""});
      shown.push_back({camera, kind, name, kind == "line" ? "out" : ""});
    }
  };
  for (const auto& [key, latest] : outline.latest) {
    is_camera_known |= key[0] == only;
    if (latest >= next_) {
      show(key[0], key[1], key[2]);
    }
  }
  for (const CameraSettings& camera : cameras) {
    show(camera.name, "faces", "");
    for (const Zone& zone : camera.zones) {
      show(camera.name, "zone", zone.name);
    }
    for (const CountingLine& line : camera.lines) {
      show(camera.name, "line", line.name);
    }
  }
  if (!is_camera_known) {
    throw std::invalid_argument("camera is neither in the configuration nor in the history");
  }

  for (const SeriesKey& key : std::set(shown.begin(), shown.end())) {
    const auto& [camera, kind, name, direction] = key;
    const std::string json =
        text_of({{"camera", camera}, {"kind", kind}, {"name", name}, {"direction", direction}});
    series_.push_back(
        {key, fmt::format("{},{},{},{}", csv_cell(camera), kind, csv_cell(name), direction),
         json.substr(1, json.size() - 2)});
  }
  next_ = series_.empty() ? to_ : next_;
}

std::vector<Millis> Report::next_edges() {
  std::vector<Millis> edges{next_};
  for (std::size_t periods = 0;
       periods * series_.size() < kRowsAtOnce && periods < source_->most_periods() && !is_done();
       ++periods) {
    next_ = std::min(calendar_.start_of_next(by_, next_), to_);
    edges.push_back(next_);
  }
  return edges;
}

template <typename Write>
void Report::write_rows(Write write) {
  if (is_done()) {
    return;
  }
  const std::vector<Millis> edges = next_edges();
  Tally tally = source_->tally(edges);
  std::map<std::string, std::vector<Millis>> blind_by_camera;
  std::vector<std::pair<std::span<const Sum>, std::span<const Millis>>> columns;
  for (const Series& series : series_) {
    const std::string& camera = series.key[0];
    std::vector<Millis>& blind = blind_by_camera[camera];
    if (blind.empty()) {
      blind = blind_times(std::move(tally.sight[camera]), edges, sight_known_until_);
    }
    columns.emplace_back(tally.sums[series.key], blind);
  }
  for (std::size_t period = 0; period + 1 < edges.size(); ++period) {
    const std::string start = calendar_.text(calendar_.start_of(by_, edges[period]));
    for (std::size_t index = 0; index < series_.size(); ++index) {
      const auto& [sums, blind] = columns[index];
      write(Row{start, series_[index], sums.empty() ? Sum() : sums[period],
                (blind[period] + kSecond / 2) / kSecond});
    }
  }
}

std::string Report::next_csv() {
  std::string text;
  write_rows([&](const Row& row) {
    text += fmt::format(FMT_COMPILE("{},{},{},{},{}\n"), row.period, row.series.csv, row.sum.count,
                        mean_text(row.sum, ""), row.blind_seconds);
  });
  return text;
}

std::string Report::next_json() {
  std::string text;
  write_rows([&](const Row& row) {
    text += fmt::format(R"({}{{"period":"{}",{},"count":{},"mean_dwell":{},"blind_seconds":{}}})",
                        text.empty() ? "" : ",", row.period, row.series.json, row.sum.count,
                        mean_text(row.sum, "null"), row.blind_seconds);
  });
  return text;
}

}  // namespace facetrackd::history
