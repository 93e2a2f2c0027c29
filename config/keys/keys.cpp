// The top level and the cameras. Each key is a row in its section's table.

#include "config/keys/keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "config/numbered_files.h"
#include "config/vision.h"
#include "detection/image.h"
#include "models/model_store.h"

namespace facetrackd {
namespace {

struct Draft : Settings {
  const OutputsReader& read_outputs;
  const FileChanges& changes;
  CameraDraft shared;                         ///< what every camera starts from
  std::map<std::string, std::size_t> places;  ///< of the cameras so far
  std::size_t owner_table_bytes = 0;
};

constexpr auto kCaptureFormats = std::to_array<std::string_view>({"mjpeg", "yuyv"});
constexpr auto kQuarterTurns =
    std::to_array<Named<int>>({{"0", 0}, {"90", 1}, {"180", 2}, {"270", 3}});
constexpr auto kTransports = std::to_array<Named<Transport>>(
    {{"auto", Transport::kAuto}, {"tcp", Transport::kTcp}, {"udp", Transport::kUdp}});

// cameras

constexpr auto kSourceKinds =
    std::to_array<Named<SourceKind>>({{"a file", SourceKind::kFile},
                                      {"a URL", SourceKind::kUrl},
                                      {"a device", SourceKind::kDevice},
                                      {"a GStreamer pipeline", SourceKind::kGstreamer}});

/// The camera's source, for a key that suits only one kind.
SourceSettings& source_of_kind(CameraDraft& camera, SourceKind kind) {
  if (camera.has_source && camera.source.kind != kind) {
    throw ConfigError(fmt::format("applies only to {}, but this source is {}",
                                  name_of(kSourceKinds, kind),
                                  name_of(kSourceKinds, camera.source.kind)));
  }
  return camera.source;
}

SourceSettings& file_of(CameraDraft& camera) {
  return source_of_kind(camera, SourceKind::kFile);
}

SourceSettings& url_of(CameraDraft& camera) {
  return source_of_kind(camera, SourceKind::kUrl);
}

SourceSettings& device_of(CameraDraft& camera) {
  return source_of_kind(camera, SourceKind::kDevice);
}

/// The camera's source, for a key that suits only some URLs.
SourceSettings& url_with_scheme(CameraDraft& camera,
                                std::initializer_list<std::string_view> schemes) {
  SourceSettings& source = url_of(camera);
  if (camera.has_source &&
      std::ranges::count(schemes, source.location.substr(0, source.location.find(':'))) == 0) {
    throw ConfigError(
        fmt::format("applies only to a URL with one of {}", fmt::join(schemes, ", ")));
  }
  return source;
}

void read_username(const Field& field, CameraDraft& camera) {
  url_with_scheme(camera, {"rtsp", "rtsps", "http", "https"}).username = field.text();
}

void read_transport(const Field& field, CameraDraft& camera) {
  SourceSettings& source = url_with_scheme(camera, {"rtsp", "rtsps"});
  source.transport = field.one_of(kTransports);
  if (source.transport == Transport::kUdp && source.location.starts_with("rtsps:")) {
    throw ConfigError("rtsps works over TCP only");
  }
}

void read_ca_file(const Field& field, CameraTls& tls) {
  tls.ca_file = file_or_credential(field.text(), field.file().folder);
  check_input_file(tls.ca_file);
  tls.verify = true;
}

constexpr Key<CameraTls> kTlsKeys[] = {
    {"ca_file", read_ca_file},
    {"verify", [](auto& f, auto& to) { to.verify = f.flag(); }},
};

void read_tls(const Field& field, CameraDraft& camera) {
  read_tls_keys(field, url_with_scheme(camera, {"rtsps", "https", "rtmps"}).tls);
}

void read_source(const Field& field, CameraDraft& camera) {
  camera.source = parse_source(field.text(), field.file().folder);
  if (camera.source.kind == SourceKind::kFile) {
    check_source_file(camera.source.location);
    struct stat video{};
    camera.video_inode = stat(camera.source.location.c_str(), &video) == 0 ? video.st_ino : 0;
  }
  camera.has_source = true;
}

void read_decoder(const Field& field, CameraDraft& camera) {
  const SourceKind kind = camera.source.kind;
  if (kind != SourceKind::kFile && kind != SourceKind::kUrl) {
    throw ConfigError(fmt::format("applies only to a file or a URL, but this source is {}",
                                  name_of(kSourceKinds, kind)));
  }
  camera.source.decoder = field.one_of(kDecoderNames);
}

constexpr Key<CaptureSettings> kFpsKey{
    "fps", [](auto& f, auto& to) { to.fps = f.number(kMinRate, kMaxRate); }};

constexpr Key<CaptureSettings> kCaptureKeys[] = {
    {"width", [](auto& f, auto& to) { to.width = f.whole(1, kMaxImageSide); }},
    {"height", [](auto& f, auto& to) { to.height = f.whole(1, kMaxImageSide); }},
    kFpsKey,
    {"format", [](auto& f, auto& to) { to.format = kCaptureFormats[f.index_in(kCaptureFormats)]; }},
};

/// Snapshots and numbered pictures have no rate of their own.
void read_capture(const Field& field, CameraDraft& camera) {
  SourceSettings& source = camera.source;
  if ((source.kind == SourceKind::kUrl && source.location.starts_with("http")) ||
      (source.kind == SourceKind::kFile && names_numbered_files(source.location))) {
    constexpr Key<CaptureSettings> kOnlyFps[] = {kFpsKey};
    field.read(kOnlyFps, source.capture);
  } else {
    field.read(kCaptureKeys, device_of(camera).capture);
  }
}

void read_pictures(const Field& field, CameraDraft& camera) {
  camera.pictures = field.one_of(kPicturesNames);
  camera.allows_shots = camera.pictures == Pictures::kClear;
}

constexpr Key<CameraDraft> kPrivacyKeys[] = {
    {"pictures", read_pictures},
    {"hide", read_hidden_areas},
};

constexpr Key<CameraDraft> kCameraKeys[] = {
    {"title", [](auto& f, auto& to) { to.title = f.text(); }},
    {"enabled", [](auto& f, auto& to) { to.enabled = f.flag(); }},
    {"weight", [](auto& f, auto& to) { to.weight = f.number(kMinWeight, kMaxWeight); }},
    {"source", read_source},
    {"username", read_username},
    {"password", [](auto& f, auto& to) { url_of(to).password = f.text_or_empty(); }},
    {"password_file", [](auto& f, auto& to) { url_of(to).password = f.secret_in_file(); }},
    {"transport", read_transport},
    {"tls", read_tls},
    {"capture", read_capture},
    {"decoder", read_decoder},
    {"rotate", [](auto& f, auto& to) { to.source.quarter_turns = f.one_of(kQuarterTurns); }},
    {"loop", [](auto& f, auto& to) { file_of(to).loop = f.flag(); }},
    {"pace", [](auto& f, auto& to) { file_of(to).pace = f.flag(); }},
    {"detector", read_detector},
    {"tracker", read_tracker},
    {"masks", read_masks},
    {"zones", read_zones},
    {"lines", read_lines},
    {"privacy", [](auto& f, auto& to) { f.read(kPrivacyKeys, to); }},
    {"best_shots", [](auto& f, auto& to) { to.allows_shots = f.flag(); }},
    {"restream", read_restream},
};

bool holds_login(std::string_view url) {
  url.remove_prefix(url.find("//") + 2);
  return url.substr(0, url.find_first_of("/?#")).find('@') != std::string_view::npos;
}

void read_camera(const Field& field, CameraDraft& camera) {
  if (!is_name(camera.name)) {
    field.report(fmt::format(
        "a camera's name has only A-Z, a-z, 0-9, _ and -, {} at most; put any other text in title",
        kMaxNameLength));
  }
  field.read(kCameraKeys, camera);
  if (!field.find("source")) {
    field.report("needs a source: a file, a device, a URL or \"gst: PIPELINE\"");
  }
  if (camera.source.kind == SourceKind::kUrl) {
    check_login(field, camera.source.location);
  }
  if (camera.detector.models.empty()) {
    const std::string_view name =
        camera.has_cascade_keys || camera.tracker.gates ? kDefaultCascade : kAutoModel;
    camera.detector.models = {{field.file().models.checked(name, {})}};
  }
  if (!camera.has_min_size) {
    camera.detector.scan.min_size = default_min_size(camera.detector.models);
  }
  for (const ModelChoice& model : camera.detector.models) {
    std::error_code absent;
    camera.detector.model_times.push_back(std::filesystem::last_write_time(model.file, absent));
  }
  check_vision(camera);
}

/// A cluster's owners stand in one ConfigMap, which Kubernetes limits to 1 MiB.
void count_in_owner_table(const std::string& camera, Draft& draft) {
  constexpr std::size_t kBytesBesideName = 14;
  constexpr std::size_t kMostBytes = 800'000;
  draft.owner_table_bytes += camera.size() + kBytesBesideName;
  if (draft.owner_table_bytes > kMostBytes) {
    throw ConfigError(fmt::format(
        "the cameras' names, with {} bytes more for each, pass a cluster's limit of {} bytes",
        kBytesBesideName, kMostBytes));
  }
}

void read_cameras(const Field& field, Draft& draft) {
  const std::size_t most = draft.cluster ? kMaxClusterCameras : kMaxCameras;
  for (const Field& entry : field.entries(most, "cameras")) {
    CameraDraft camera = draft.shared;
    camera.name = camera.title = entry.key();
    if (const auto [place, is_new] = draft.places.emplace(camera.name, draft.cameras.size());
        !is_new) {
      const std::filesystem::path& other = draft.cameras[place->second].included_file;
      entry.report(fmt::format("{} has a camera of this name already",
                               other.empty() ? "the main file" : other.filename().string()));
    }
    entry.attempt([&] { read_camera(entry, camera); });
    draft.cameras.push_back(camera);
    if (draft.cameras.size() > most) {
      throw ConfigError(fmt::format("more than the limit of {} cameras in all", most));
    }
    if (draft.cluster) {
      check_shared_camera(entry, camera, *draft.cluster);
      count_in_owner_table(camera.name, draft);
    }
  }
}

constexpr Key<Draft> kIncludedKeys[] = {
    {"cameras", read_cameras},
};

void read_included_file(const IncludeFolder& folder, const std::filesystem::path& path,
                        ConfigFile& main_file, Draft& draft) {
  ConfigFile file{path.parent_path(), Mistakes(path), std::move(main_file.models), path.filename()};
  draft.shared.included_file = path;
  try {
    const auto tree = parse_yaml(folder.text_of(path).value_or(""), file.mistakes);
    const Field root(file, *tree);
    root.attempt([&] { root.read(kIncludedKeys, draft); });
    if (!file.mistakes.empty()) {
      file.mistakes.raise();
    }
  } catch (const ConfigError& error) {
    main_file.mistakes.add_included(error.what());
  }
  main_file.models = std::move(file.models);
}

void read_include(const Field& field, Draft& draft) {
  draft.include_folder = field.path();
  const IncludeFolder folder(draft.include_folder, draft.changes);
  for (const std::filesystem::path& file : folder.yaml_files()) {
    read_included_file(folder, file, field.file(), draft);
  }
  for (CameraSettings& camera : draft.cameras) {
    camera.enabled = folder.switch_of(camera.name).value_or(camera.enabled);
  }
}

// the top level

constexpr Key<Draft> kPreviewKeys[] = {
    {"window", [](auto& f, auto& to) { to.preview_window = f.flag(); }},
};

void read_devices(const Field& field, Draft& draft) {
  EngineSettings& engine = draft.engine;
  engine.devices = field.items([](const Field& item) { return item.whole(0, kMaxDevice); });
  if (engine.backend == BackendChoice::kCpu || engine.backend == BackendChoice::kReference) {
    throw ConfigError(
        fmt::format("names GPUs, but the backend is {}", name_of(kBackendNames, engine.backend)));
  }
}

constexpr Key<Draft> kTopKeys[] = {
    {"cluster", [](auto& f, auto& to) { read_cluster(f, to); }},
    {"instance", [](auto& f, auto& to) { to.instance = f.text(); }},
    {"backend", [](auto& f, auto& to) { to.engine.backend = f.one_of(kBackendNames); }},
    {"devices", read_devices},
    {"threads", [](auto& f, auto& to) { to.engine.threads = f.whole(0, kMaxThreads); }},
    {"detector", [](auto& f, auto& to) { read_detector(f, to.shared); }},
    {"tracker", [](auto& f, auto& to) { read_tracker(f, to.shared); }},
    {"privacy", [](auto& f, auto& to) { f.read(kPrivacyKeys, to.shared); }},
    {"cameras", read_cameras},
    {"include", read_include},
    {"outputs", [](auto& f, auto& to) { to.read_outputs(f, to); }},
    {"preview", [](auto& f, auto& to) { f.read(kPreviewKeys, to); }},
};

}  // namespace

void read_tls_keys(const Field& field, CameraTls& tls) {
  field.read(kTlsKeys, tls);
}

void check_login(const Field& section, std::string_view url) {
  section.check_password();
  if (const auto username = section.find("username"); username && holds_login(url)) {
    username->report("the URL holds a login too; give it in one place");
  }
}

void read_settings(const Field& root, const OutputsReader& read_outputs, const FileChanges& changes,
                   Settings& settings) {
  Draft draft{settings, read_outputs, changes};
  root.attempt([&] {
    root.read(kTopKeys, draft);
    if (root.find("include") || root.find("cluster")) {
      return;  // the first camera may come later
    }
    if (const std::optional<Field> cameras = root.find("cameras"); !cameras) {
      root.report("the key cameras is missing; name at least one camera below it");
    } else if (cameras->is_empty()) {
      cameras->report("name at least one camera, indented below this key");
    }
  });
  settings = std::move(draft);
}

}  // namespace facetrackd
