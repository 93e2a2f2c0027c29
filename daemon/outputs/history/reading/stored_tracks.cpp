#include "daemon/outputs/history/reading/stored_tracks.h"

#include <fmt/format.h>

#include <limits>

#include "base/text.h"
#include "daemon/outputs/history/database.h"

namespace facetrackd::history {
namespace {

/// Each form is answered by one index alone, so a late page costs no more than the first.
std::string positions_sql(const TrackQuestion& question) {
  const bool has_zone = !question.zone.empty();
  return fmt::format(
      "SELECT DISTINCT started, {0} FROM {1} WHERE {2} AND {3} AND started >= ?3 AND started <= ?4"
      " AND (started < ?4 OR +{0} < ?5) ORDER BY started DESC, {0} DESC LIMIT ?6",
      has_zone ? "track" : "id", has_zone ? "visits" : "tracks",
      question.camera.empty() ? "true" : "camera = ?1", has_zone ? "zone = ?2" : "true");
}

StoredTrack read_track(Database& database, std::int64_t id) {
  StoredTrack track;
  SQLite::Statement& row = database.query(
      "SELECT uid, camera, started, latest, duration, is_static, is_in_view, file FROM tracks"
      " WHERE id = ?",
      id);
  while (row.executeStep()) {
    track = {row.getColumn(0).getString(),
             row.getColumn(1).getString(),
             row.getColumn(2).getInt64(),
             row.getColumn(3).getInt64(),
             row.isColumnNull(4) ? std::nullopt : std::optional(row.getColumn(4).getInt64()),
             row.getColumn(5).getInt() != 0,
             row.getColumn(6).getInt() != 0,
             row.getColumn(7).getString()};
  }
  track.row = id;
  SQLite::Statement& zones = database.query(
      "SELECT zone FROM visits WHERE track = ? GROUP BY +zone ORDER BY min(time)", id);
  while (zones.executeStep()) {
    track.zones.push_back(zones.getColumn(0).getString());
  }
  SQLite::Statement& lines = database.query(
      "SELECT line, direction FROM crossings WHERE track = ? ORDER BY time, rowid", id);
  while (lines.executeStep()) {
    track.crossings.push_back({lines.getColumn(0).getString(), lines.getColumn(1).getString()});
  }
  SQLite::Statement& shots =
      database.query("SELECT id, quality FROM shots WHERE track = ? ORDER BY quality DESC", id);
  while (shots.executeStep()) {
    track.shots.push_back({shots.getColumn(0).getString(), shots.getColumn(1).getDouble()});
  }
  return track;
}

}  // namespace

std::string text_of_position(const TrackPosition& position) {
  return fmt::format("{}-{}", position.first, position.second);
}

TrackPosition track_position_in(const std::string& text) {
  const std::vector<std::string> parts = split(text, '-');
  const auto part = [&](std::size_t index) {
    const auto number =
        parts.size() == 2
            ? number_within<std::int64_t>(parts[index], 0, std::numeric_limits<std::int64_t>::max())
            : std::nullopt;
    if (!number) {
      throw std::invalid_argument("after is not the next of an earlier page");
    }
    return *number;
  };
  return {part(0), part(1)};
}

TrackPage find_tracks(const std::filesystem::path& file, const TrackQuestion& question) {
  const TimeRange range(question);
  TrackPosition end(range.to.value_or(kEndOfTime), 0);
  if (!question.after.empty()) {
    end = std::min(end, track_position_in(question.after));
  }
  Database database(file, Database::Access::kRead);
  TrackPage page;
  database.transact([&] {
    SQLite::Statement& rows =
        database.query(positions_sql(question), question.camera, question.zone,
                       range.from.value_or(0), end.first, end.second, question.limit + 1);
    while (rows.executeStep()) {
      if (std::ssize(page.tracks) == question.limit) {
        page.next = text_of_position(end);
      } else {
        end = {rows.getColumn(0).getInt64(), rows.getColumn(1).getInt64()};
        page.tracks.push_back(read_track(database, end.second));
      }
    }
  });
  return page;
}

bool delete_track(const std::filesystem::path& file, const std::string& uid,
                  const std::function<void(const StoredTrack&)>& before) {
  Database database(file, Database::Access::kWrite);
  const std::optional<std::int64_t> id =
      database.number("SELECT id FROM tracks WHERE uid = ?", uid);
  if (id) {
    before(read_track(database, *id));
    database.change("DELETE FROM tracks WHERE uid = ?", uid);
    database.checkpoint();
  }
  return id.has_value();
}

}  // namespace facetrackd::history
