#include "daemon/outputs/history/history.h"

#include "daemon/outputs/history/history_writer.h"

namespace facetrackd {
namespace {

std::filesystem::path history_file(const Field& field) {
  std::filesystem::path file = field.path().lexically_normal();
  check_output_folder(file.parent_path());
  if (std::error_code absent; std::filesystem::exists(file, absent)) {
    check_output_file(file);
  }
  return file;
}

constexpr Key<HistorySettings> kHistoryKeys[] = {
    {"file", [](auto& f, auto& to) { to.file = history_file(f); }},
    {"max_age", [](auto& f, auto& to) { to.max_age = f.number(0, kTenYears); }},
};

OpenedOutput open_history(const OutputContext& context) {
  const HistorySettings settings = context.history.value_or(HistorySettings());
  auto writer = std::dynamic_pointer_cast<history::HistoryWriter>(context.running);
  if (!writer || writer->file() != settings.file) {
    // A pod has only its part of a camera's history, so totals start at 0 with each owner.
    writer = std::make_shared<history::HistoryWriter>(settings, context.cameras, !context.cluster);
  }
  return {writer, [writer, settings] { writer->start(settings); }};
}

}  // namespace

void read_history(const Field& field, OutputsDraft& draft) {
  HistorySettings settings{default_folder(field, "history.db")};
  field.read(kHistoryKeys, settings);
  draft.history = settings;
  draft.plans.push_back({.name = "history",
                         .open = open_history,
                         .fails_run_on_loss = true,
                         .written_folders = {settings.file.parent_path()}});
}

}  // namespace facetrackd
