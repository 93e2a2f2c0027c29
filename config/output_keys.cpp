#include "config/output_keys.h"

#include <utility>

#include "config/load.h"
#include "config/text.h"

namespace facetrackd {
namespace {

constexpr double kTenYears = 315'360'000;
constexpr int kMaxFilesKept = 100'000;
/// The most that is written at once, so that no file outgrows its limit.
constexpr std::int64_t kLeastFileBytes = 4096;

/// An output with a filter, while its keys are being read.
template <typename Output>
struct Filtered : Output {
  explicit Filtered(const Draft& draft) {
    for (const CameraSettings& camera : draft.cameras) {
      if (is_name(camera.name)) {  // only these are safe to list in a hint
        camera_names.push_back(camera.name);
      }
    }
  }

  std::vector<std::string_view> camera_names;
};

template <typename Output>
void read_event_types(const Field& list, Filtered<Output>& output) {
  output.filter.event_types =
      list.items([](const Field& item) { return item.one_of(kEventTypeNames); });
}

template <typename Output>
void read_camera_names(const Field& list, Filtered<Output>& output) {
  const std::vector<std::string_view>& names = output.camera_names;
  if (!names.empty()) {  // else the mistake is in `cameras`
    output.filter.cameras =
        list.items([&](const Field& item) { return std::string(names[item.index_in(names)]); });
  }
}

// events

std::filesystem::path output_file(const Field& field) {
  if (field.text() == "-") {
    return "-";
  }
  check_output_file(field.path());
  return field.path();
}

constexpr Key<Rotation> kRotationKeys[] = {
    {"size", [](auto& f, auto& to) { to.bytes = f.bytes(kLeastFileBytes); }},
    {"age", [](auto& f, auto& to) { to.seconds = f.number(1, kTenYears); }},
    {"keep", [](auto& f, auto& to) { to.files_kept = f.whole(1, kMaxFilesKept); }},
};

void read_rotation(const Field& field, Filtered<EventFileSettings>& events) {
  field.read(kRotationKeys, events.rotation);
  if (!field.find("size") && !field.find("age")) {
    field.report("needs a size or an age");
  }
}

constexpr Key<Filtered<EventFileSettings>> kEventFileKeys[] = {
    {"file", [](auto& f, auto& to) { to.file = output_file(f); }},
    {"rotate", read_rotation},
    {"event_types", read_event_types},
    {"cameras", read_camera_names},
};

void read_event_file(const Field& field, Draft& draft) {
  Filtered<EventFileSettings> events(draft);
  field.read(kEventFileKeys, events);
  const std::optional<Field> file = field.find("file");
  if (const auto rotation = field.find("rotate"); rotation && (!file || file->is_word("-"))) {
    rotation->report("applies only to a file, but events go to standard output");
  }
  draft.events = std::move(events);
}

constexpr Key<Draft> kOutputKeys[] = {
    {"events", read_event_file},
};

}  // namespace

void read_outputs(const Field& field, Draft& draft) {
  draft.events.reset();
  field.read(kOutputKeys, draft);
}

}  // namespace facetrackd
