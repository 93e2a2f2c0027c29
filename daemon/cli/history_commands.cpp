#include "daemon/cli/history_commands.h"

#include <spdlog/spdlog.h>

#include "config/load.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/standard_output.h"
#include "daemon/outputs/history/log_import.h"
#include "daemon/outputs/history/reading/report.h"
#include "daemon/outputs/history/reading/stored_counts.h"
#include "daemon/service/output_table.h"
#include "daemon/web/cluster/merged_counts.h"
#include "daemon/web/cluster/pod_list.h"

namespace facetrackd {
namespace {

HistorySettings history_of(const ServiceSettings& settings, const std::filesystem::path& config) {
  if (!settings.outputs.history) {
    throw ConfigError(config.string() + ": there is no history; outputs.history turns it on");
  }
  return *settings.outputs.history;
}

/// SQLite's messages do not name the file.
template <typename Work>
auto naming_file(const HistorySettings& settings, Work work) {
  try {
    return work();
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("--{}", error.what()));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", settings.file.string(), error.what()));
  }
}

void print_report(std::shared_ptr<history::CountSource> source, const ServiceSettings& settings,
                  const HistorySettings& stored, const ReportOptions& options) {
  history::Report report = naming_file(stored, [&] {
    return history::Report(std::move(source), settings.cameras, options.question, options.by);
  });
  write_results(history::Report::kCsvHeader);
  while (!report.is_done()) {
    write_results(naming_file(stored, [&] { return report.next_csv(); }));
  }
}

int report_on_cluster(const ServiceSettings& settings, const HistorySettings& stored,
                      const ReportOptions& options) {
  const history::TimeRange range =
      naming_file(stored, [&] { return history::TimeRange(options.question); });
  const auto http = std::ranges::find(settings.outputs.plans, "http", &OutputPlan::name);
  if (http == settings.outputs.plans.end()) {
    throw ConfigError(options.config.string() + ": a cluster's report needs outputs.http");
  }
  const std::shared_ptr<web::Peers> peers =
      web::peers_of_daemon(http->listens_on.value_or(ListenAddress()), settings.outputs.http_token);
  peers->miss_former_pods(range.from);
  print_report(std::make_shared<web::MergedCounts>(peers, options.question.camera), settings,
               stored, options);
  for (const auto& [pod, cause] : peers->missing()) {
    spdlog::error("the report lacks the history of {}: {}", pod, cause);
  }
  return peers->missing().empty() ? 0 : kExitIncomplete;
}

}  // namespace

int report_command(const ReportOptions& options) {
  const ServiceSettings settings = load_service_settings(options.config);
  const HistorySettings stored = history_of(settings, options.config);
  if (settings.cluster) {
    return report_on_cluster(settings, stored, options);
  }
  history::catch_up(stored);
  print_report(std::make_shared<history::StoredCounts>(stored.file, options.question.camera),
               settings, stored, options);
  return 0;
}

int import_command(const ImportOptions& options) {
  const HistorySettings stored = history_of(load_service_settings(options.config), options.config);
  std::vector<std::filesystem::path> logs = options.logs;
  std::ranges::replace(logs, std::filesystem::path("-"), std::filesystem::path("/dev/stdin"));
  const history::ImportResult result =
      naming_file(stored, [&] { return history::import_logs(stored, logs); });
  if (result.expired > 0) {
    spdlog::warn("{} events are older than outputs.history.max_age, so the daemon will delete them",
                 result.expired);
  }
  write_results(fmt::format("events: {} added, {} there already; {} lines or files unreadable\n",
                            result.added, result.known, result.faults));
  return result.faults == 0 ? 0 : kExitFailure;
}

}  // namespace facetrackd
