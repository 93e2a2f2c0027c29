#include "daemon/web/routes/history_formats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/outputs/history/reading/csv_cell.h"
#include "daemon/outputs/history/reading/report.h"

namespace facetrackd::web {
namespace {

constexpr int kTracksOnPage = 50;
constexpr int kMostTracksOnPage = 500;

/// A query turns a plain + into a space, as when a row's `period` is pasted into it.
std::string with_plus_of_offset(std::string time) {
  constexpr std::size_t kDateAndHour = std::string_view("2026-12-25 07").size();
  if (const std::size_t space = time.find(' ', kDateAndHour); space != std::string::npos) {
    time[space] = '+';
  }
  return time;
}

bool wants_csv(const Request& request) {
  const std::string format = request.parameter("format");
  if (!format.empty() && format != "json" && format != "csv") {
    throw Refusal(400, "format is json or csv");
  }
  return format == "csv";
}

/// `more` gives the rows after the header, and nothing at their end.
Reply csv_reply(std::string_view name, std::string first, const Stream& more) {
  return {
      .type = "text/csv; charset=utf-8",
      .headers = {{"Content-Disposition", fmt::format(R"(attachment; filename="{}.csv")", name)}},
      .stream = [first = std::move(first), more]() mutable {
        return first.empty() ? more() : std::exchange(first, {});
      }};
}

constexpr std::array kTrackColumns{"track_uid", "camera", "started", "duration", "static", "zones",
                                   "lines",     "shot",   "quality", "clip",     "file"};

std::string tracks_csv(Json tracks) {
  std::string text;
  for (Json& track : tracks) {
    std::vector<std::string> crossings;
    for (const Json& crossing : track["lines"]) {
      crossings.push_back(
          fmt::format("{}:{}", crossing.value("line", ""), crossing.value("direction", "")));
    }
    track["zones"] = fmt::to_string(fmt::join(track["zones"].get<std::vector<std::string>>(), " "));
    track["lines"] = fmt::to_string(fmt::join(crossings, " "));
    for (const char* column : kTrackColumns) {
      const Json& cell = track[column];
      text += cell.is_string() ? history::csv_cell(cell) : cell.is_null() ? "" : cell.dump();
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace

history::Question question_in(const Request& request) {
  return {request.parameter("camera"), with_plus_of_offset(request.parameter("from")),
          with_plus_of_offset(request.parameter("to")), request.parameter("timezone")};
}

history::TrackQuestion track_question_in(const Request& request) {
  const int usual = wants_csv(request) ? kMostTracksOnPage : kTracksOnPage;
  return {question_in(request), request.parameter("zone"), request.parameter("after"),
          request.whole("limit", 1, kMostTracksOnPage, usual)};
}

Reply counts_reply(std::shared_ptr<history::CountSource> source,
                   std::span<const CameraSettings> cameras, const Request& request) {
  const std::string word = request.parameters.contains("by") ? request.parameter("by") : "day";
  const std::optional<history::Period> by = value_named(history::kPeriodNames, word);
  if (!by) {
    throw Refusal(400, "by is hour, day or week");
  }
  const auto report =
      std::make_shared<history::Report>(std::move(source), cameras, question_in(request), *by);
  if (wants_csv(request)) {
    return csv_reply(
        "counts", std::string(history::Report::kCsvHeader) + report->next_csv(),
        [report] { return report->is_done() ? std::nullopt : std::optional(report->next_csv()); });
  }
  const std::string rows = report->next_json();
  return {.body = fmt::format(
              R"({{"by":"{}","timezone":{},"next":{},"rows":[{}]}})", word,
              text_of(or_null(request.parameter("timezone"))),
              text_of(or_null(report->is_done() ? "" : history::utc_text(report->next()))), rows)};
}

Reply tracks_reply(const std::function<TrackJsonPage()>& next_page, const Request& request) {
  const TrackJsonPage page = next_page();
  if (!wants_csv(request)) {
    return {.body = text_of({{"next", or_null(page.next)}, {"tracks", page.tracks}})};
  }
  // A table has no place for `next`, so it goes on to the end.
  bool has_more = !page.next.empty() && !request.parameters.contains("limit");
  return csv_reply("tracks",
                   fmt::format("{}\n{}", fmt::join(kTrackColumns, ","), tracks_csv(page.tracks)),
                   [=]() mutable -> std::optional<std::string> {
                     if (!has_more) {
                       return std::nullopt;
                     }
                     const TrackJsonPage later = next_page();
                     has_more = !later.next.empty();
                     return tracks_csv(later.tracks);
                   });
}

}  // namespace facetrackd::web
