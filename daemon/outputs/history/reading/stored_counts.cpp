#include "daemon/outputs/history/reading/stored_counts.h"

#include <unordered_map>

#include "daemon/outputs/history/database.h"

namespace facetrackd::history {
namespace {

SQLite::Statement& series_of(Database& database, const std::string& camera) {
  return database.query(
      "SELECT camera, kind, name, direction, id, latest FROM series WHERE ?1 IN ('', camera)",
      camera);
}

SeriesKey key_in(const SQLite::Statement& series) {
  const auto text = [&](int column) { return series.getColumn(column).getString(); };
  return {text(0), text(1), text(2), text(3)};
}

/// Calls `add` with a series' id and a part of its sum. Whole hours come from their sums, then
/// halves and quarters, and only the rest from single events.
template <typename Add>
void add_up(Database& database, Millis from, Millis to, Millis span, const Add& add) {
  if (from >= to) {
    return;
  }
  const Millis first = (from + span - 1) / span * span;
  const Millis last = to / span * span;
  const Millis finer = span > kSpans.back() ? span / 2 : 1;
  if (first >= last) {
    add_up(database, from, to, finer, add);
    return;
  }
  SQLite::Statement& rows = span == 1 ? database.query(
                                            "SELECT series, count, dwell NOTNULL, dwell FROM events"
                                            " WHERE time >= ? AND time < ? AND series NOTNULL",
                                            first, last)
                                      : database.query(
                                            "SELECT series, count, stays, dwell FROM sums"
                                            " WHERE span = ? AND time >= ? AND time < ?",
                                            span, first, last);
  while (rows.executeStep()) {
    const auto number = [&](int column) { return rows.getColumn(column).getInt64(); };
    add(number(0), Sum{number(1), number(2), number(3)});
  }
  add_up(database, from, first, finer, add);
  add_up(database, last, to, finer, add);
}

void read_sums(Database& database, const std::string& camera, std::span<const Millis> edges,
               Tally& tally) {
  std::unordered_map<std::int64_t, std::pair<SeriesKey, std::vector<Sum>>> by_id;
  for (SQLite::Statement& series = series_of(database, camera); series.executeStep();) {
    by_id[series.getColumn(4).getInt64()].first = key_in(series);
  }
  const std::size_t periods = edges.size() - 1;
  for (std::size_t period = 0; period < periods; ++period) {
    add_up(database, edges[period], edges[period + 1], kHour, [&](std::int64_t id, const Sum& sum) {
      if (const auto series = by_id.find(id); series != by_id.end()) {
        std::vector<Sum>& sums = series->second.second;
        sums.resize(periods);
        sums[period] += sum;
      }
    });
  }
  for (auto& [id, series] : by_id) {
    if (!series.second.empty()) {
      tally.sums.insert(std::move(series));
    }
  }
}

/// Cameras that often lose their picture make millions of rows of sight, so nothing scans them all.
/// This steps through the index from one camera to the next.
std::vector<std::string> cameras_with_sight(Database& database) {
  SQLite::Statement& rows = database.query(
      "WITH RECURSIVE cameras(name) AS (SELECT min(camera) FROM sight UNION ALL"
      " SELECT (SELECT min(camera) FROM sight WHERE camera > name) FROM cameras WHERE name NOTNULL)"
      " SELECT name FROM cameras WHERE name NOTNULL");
  std::vector<std::string> names;
  while (rows.executeStep()) {
    names.push_back(rows.getColumn(0).getString());
  }
  return names;
}

std::vector<SeenStretch> read_sight(Database& database, const std::string& camera, Millis from,
                                    Millis to) {
  SQLite::Statement& rows = database.query(
      "SELECT since, until FROM sight WHERE camera = ? AND until > ? ORDER BY until", camera, from);
  std::vector<SeenStretch> stretches;
  while (rows.executeStep() && rows.getColumn(0).getInt64() < to) {
    stretches.emplace_back(rows.getColumn(0).getInt64(), rows.getColumn(1).getInt64());
  }
  rows.reset();
  return stretches;
}

}  // namespace

StoredCounts::StoredCounts(std::filesystem::path file, std::string camera)
    : file_(std::move(file)), camera_(std::move(camera)) {}

StoredCounts::~StoredCounts() = default;

Outline StoredCounts::outline() {
  Outline outline{database().number("SELECT min(time) FROM events").value_or(kEndOfTime),
                  database().number("SELECT max(time) FROM events").value_or(0)};
  for (const std::string& camera : cameras_with_sight(database())) {
    const auto since =
        database().number("SELECT since FROM sight WHERE camera = ? ORDER BY until", camera);
    outline.first = std::min(outline.first, since.value_or(kEndOfTime));
  }
  for (SQLite::Statement& series = series_of(database(), camera_); series.executeStep();) {
    outline.latest[key_in(series)] = series.getColumn(5).getInt64();
  }
  return outline;
}

Tally StoredCounts::tally(std::span<const Millis> edges) {
  Tally tally;
  database().transact([&] {
    read_sums(database(), camera_, edges, tally);
    for (const std::string& camera :
         camera_.empty() ? cameras_with_sight(database()) : std::vector{camera_}) {
      tally.sight[camera] = read_sight(database(), camera, edges.front(), edges.back());
    }
  });
  return tally;
}

Database& StoredCounts::database() {
  if (!database_) {
    database_ = std::make_unique<Database>(file_, Database::Access::kRead);
  }
  return *database_;
}

}  // namespace facetrackd::history
