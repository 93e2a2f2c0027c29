// The commands that an operator gives around a running daemon.

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/visible_text.h"
#include "config/load.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/standard_output.h"
#include "daemon/service/control.h"
#include "daemon/service/output_table.h"
#include "daemon/video/sources/url.h"

namespace facetrackd {
namespace {

using Json = nlohmann::json;
using Row = std::array<std::string, 7>;

constexpr std::chrono::seconds kStatusTimeout(10);
/// New models may have to be compiled.
constexpr std::chrono::seconds kReloadTimeout(300);

std::filesystem::path path_of(const ControlOptions& options) {
  return options.socket.empty() ? likeliest_control_path() : options.socket;
}

Row row_of(const Json& camera) {
  const std::string cause = camera.at("cause");
  const int width = camera.at("frame_size").at(0);
  const int height = camera.at("frame_size").at(1);
  return {camera.at("name"),
          camera.at("state"),
          cause.empty() ? "-" : cause,
          width == 0 ? "-" : fmt::format("{}x{}", width, height),
          fmt::format("{:.1f}", camera.at("frame_rate").get<double>()),
          camera.at("dropped").dump(),
          camera.at("faces").dump()};
}

std::string table_of(const std::vector<Row>& rows) {
  constexpr std::size_t kTextColumns = 4;
  std::array<std::size_t, std::tuple_size_v<Row>> widths{};
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string table;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      table += column < kTextColumns ? fmt::format("{:<{}}", row[column], widths[column])
                                     : fmt::format("{:>{}}", row[column], widths[column]);
      table += column + 1 < row.size() ? "  " : "\n";
    }
  }
  return table;
}

std::string uptime_text(int seconds) {
  const int minutes = seconds / 60;
  const int hours = minutes / 60;
  if (hours >= 24) {
    return fmt::format("{} d {} h", hours / 24, hours % 24);
  }
  return hours > 0 ? fmt::format("{} h {} min", hours, minutes % 60)
                   : fmt::format("{} min {} s", minutes, seconds % 60);
}

std::string status_text(const Json& status) {
  const auto text = [](const Json& object, const char* key) {
    return with_controls_escaped(object.at(key).get<std::string>());
  };
  std::vector<Row> rows{{"CAMERA", "STATE", "CAUSE", "SIZE", "FPS", "DROPPED", "FACES"}};
  std::string notes;
  std::set<std::string> models;
  for (const Json& camera : status.at("cameras")) {
    models.merge(camera.value("models", std::set<std::string>()));
    rows.push_back(row_of(camera));
    if (const std::string detail = text(camera, "detail"); !detail.empty()) {
      notes += fmt::format("{}: {}\n", text(camera, "name"), detail);
    }
  }
  for (const Json& output : status.at("outputs")) {
    if (const std::string trouble = text(output, "trouble");
        !trouble.empty() || output.at("lost") != 0) {
      notes += fmt::format("output {}: {} ({} waiting, {} lost)\n", text(output, "name"),
                           trouble.empty() ? "working" : trouble, output.at("waiting").dump(),
                           output.at("lost").dump());
    }
  }
  if (status.contains("cluster")) {
    const Json& cluster = status.at("cluster");
    notes += fmt::format("cluster {}: {} pods, {} cameras, {} without an owner\n",
                         text(cluster, "name"), cluster.at("pods").dump(),
                         cluster.at("cameras").dump(), cluster.at("unowned").dump());
    if (const std::string trouble = text(cluster, "trouble"); !trouble.empty()) {
      notes += fmt::format("cluster: {}\n", trouble);
    }
  }
  if (const std::string refusal = status.at("reload_refused"); !refusal.empty()) {
    notes += fmt::format("The last reload was refused:\n{}\n", refusal);
  }
  return fmt::format("{}: up {}, on {}{}{}\n\n{}{}{}", text(status, "instance"),
                     uptime_text(status.at("uptime")), text(status, "backend"),
                     models.empty() ? "" : ", with ", fmt::join(models, " and "), table_of(rows),
                     notes.empty() ? "" : "\n", notes);
}

}  // namespace

int check_command(const std::filesystem::path& config) {
  const ServiceSettings settings = load_service_settings(config);
  // No mistake, since the other cameras run in spite of it.
  for (const CameraSettings& camera : settings.cameras) {
    const std::string_view mistake = mistake_in_url(camera.source.location);
    if (camera.source.kind == SourceKind::kUrl && !mistake.empty()) {
      spdlog::warn("camera {} will stay offline: {}", camera.name, mistake);
    }
  }
  const std::size_t cameras = settings.cameras.size();
  write_results(fmt::format("{}: valid, with {} camera{}\n", config.string(), cameras,
                            cameras == 1 ? "" : "s"));
  return 0;
}

int status_command(const ControlOptions& options) {
  const std::string answer = ask_daemon(path_of(options), "status", kStatusTimeout);
  write_results(
      with_controls_escaped(options.json ? answer + '\n' : status_text(Json::parse(answer)), "\n"));
  return 0;
}

int reload_command(const ControlOptions& options) {
  const Json result = Json::parse(ask_daemon(path_of(options), "reload", kReloadTimeout));
  const std::string text = result.at("text");
  if (result.at("accepted") != true) {
    throw ConfigError(text + "\nThe reload is refused, and the old settings stay.");
  }
  write_results(fmt::format("reloaded; {}\n", text));
  return 0;
}

std::set<std::string> sources_in_use(const ControlOptions& options) {
  std::set<std::string> sources;
  const Json status = Json::parse(ask_daemon(path_of(options), "status", kStatusTimeout));
  for (const Json& camera : status.at("cameras")) {
    if (camera.at("state") == "online") {
      sources.insert(camera.at("source").get<std::string>());
    }
  }
  return sources;
}

}  // namespace facetrackd
