#include "daemon/cli/checkup.h"

#include <fmt/core.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <iterator>

#include "daemon/pipeline/open_backend.h"
#include "daemon/video/source.h"
#include "gpu/cuda_backend.h"

namespace facetrackd {
namespace {

namespace fs = std::filesystem;
using Grade = Finding::Grade;

/// The unit puts the service's user in these groups.
bool is_open_to_service(const struct stat& node) {
  const group* owner = getgrgid(node.st_gid);
  const std::string_view name = owner != nullptr ? owner->gr_name : "";
  const bool is_member = name == "video" || name == "facetrackd";
  const mode_t needed = is_member ? S_IRGRP | S_IWGRP : S_IROTH | S_IWOTH;
  return (node.st_mode & needed) == needed;
}

Finding check_driver(Grade if_missing) {
  std::ifstream file("/proc/driver/nvidia/version");
  std::string version;
  for (std::string word; version.empty() && file >> word;) {
    if (word.find('.') != std::string::npos && word.find_first_not_of("0123456789.") == word.npos) {
      version = word;
    }
  }
  if (std::error_code absent;
      version.empty() && !fs::exists("/dev/nvidiactl", absent) && !fs::exists("/dev/dxg", absent)) {
    return {if_missing, "driver", "no NVIDIA driver is loaded",
            "With an NVIDIA GPU, install its driver, and see that nvidia-smi works. Without one, "
            "set backend: cpu."};
  }
  return {Grade::kFine, "driver", "NVIDIA " + version};
}

void check_gpu_nodes(Findings& findings) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator("/dev", absent)) {
    const std::string name = entry.path().filename();
    const bool is_gpu = name.starts_with("nvidia") &&
                        name.find_first_not_of("0123456789", std::size("nvidia") - 1) == name.npos;
    if (is_gpu || name == "nvidiactl" || name == "nvidia-uvm") {
      findings.push_back(check_device(entry.path()));
    }
  }
}

void check_gpu_libraries(Findings& findings) {
  if (has_nvrtc()) {
    findings.push_back({Grade::kFine, "NVRTC", "models are compiled for the GPU"});
  } else {
    findings.push_back({Grade::kWarning, "NVRTC", "missing, so scans are slower",
                        "Install the libnvrtc of the CUDA release that facetrackd was built with, "
                        "or name it in $FACETRACKD_NVRTC."});
  }
  if (const std::string obstacle = nvdec_obstacle(); obstacle.empty()) {
    findings.push_back({Grade::kFine, "NVDEC", "available"});
  } else {
    findings.push_back({Grade::kWarning, "NVDEC", obstacle + ", so the CPU decodes",
                        "Install libnvcuvid1 and Debian's FFmpeg libraries. In a container, add "
                        "video to NVIDIA_DRIVER_CAPABILITIES."});
  }
}

std::string advice_for(SourceFault fault, SourceKind kind) {
  if (kind == SourceKind::kGstreamer) {
    return "Try the pipeline with gst-launch-1.0, which says what is wrong with it.";
  }
  if (kind == SourceKind::kDevice) {
    return fault == SourceFault::kPermissionDenied
               ? "Put this user in the group video."
               : "See that it is plugged in and not in use; ls /dev/v4l/by-id lists the webcams.";
  }
  if (kind == SourceKind::kFile) {
    return "See that this user can read the file, and that ffplay plays it.";
  }
  switch (fault) {
    case SourceFault::kLoginRefused:
      return "Correct username and password. Write the password as it is, without any encoding.";
    case SourceFault::kNotFound:
      return "The host answers, but not at this path. The camera's manual gives the stream's URL.";
    case SourceFault::kUnreachable:
    case SourceFault::kTimeout:
      return "Check the host and port, the camera's power, and any firewall on the way.";
    default:
      return "Set the camera to H.264, HEVC or MJPEG. --log-level debug shows FFmpeg's messages.";
  }
}

/// Has frames decoded where `run` would.
class Probe final : public FrameConsumer {
 public:
  explicit Probe(Backend& backend) : inlet_(backend.open_inlet(1)) {}

  std::shared_ptr<Inlet> inlet(Size /*size*/) override { return inlet_; }
  bool keeps_pictures() const override { return false; }
  void on_software_decoding(std::string_view kind) override { refused_by_nvdec = kind; }

  std::string refused_by_nvdec;

 private:
  std::shared_ptr<Inlet> inlet_;
};

}  // namespace

std::unique_ptr<Backend> check_gpu(const EngineSettings& engine, Findings& findings) {
  if (engine.backend == BackendChoice::kCpu || engine.backend == BackendChoice::kReference) {
    std::unique_ptr<Backend> backend = open_backend(engine, Waiting::kSleep);
    findings.push_back({Grade::kFine, "back end", backend->description()});
    return backend;
  }
  const bool is_required = engine.backend == BackendChoice::kCuda || !engine.devices.empty();
  const Grade if_missing = is_required ? Grade::kFailure : Grade::kWarning;
  const bool has_driver = findings.emplace_back(check_driver(if_missing)).grade == Grade::kFine;
  check_gpu_nodes(findings);
  try {
    auto backend =
        open_backend({BackendChoice::kCuda, engine.threads, engine.devices}, Waiting::kSleep);
    findings.push_back({Grade::kFine, "back end", backend->description()});
    check_gpu_libraries(findings);
    return backend;
  } catch (const BackendError& error) {
    if (has_driver) {
      findings.push_back({if_missing, "CUDA", error.what(),
                          "Load nvidia_uvm, update the driver, or correct devices."});
    }
  }
  std::unique_ptr<Backend> backend = make_cpu_backend(engine.threads);
  if (!is_required) {
    findings.push_back({Grade::kFine, "back end", backend->description() + ", without NVDEC"});
  }
  return backend;
}

Finding check_device(const fs::path& node) {
  struct stat status{};
  if (stat(node.c_str(), &status) != 0) {
    return {Grade::kFailure, node, "there is no such device", "Plug it in, or correct its path."};
  }
  if (geteuid() == 0 && !is_open_to_service(status)) {
    return {Grade::kWarning, node, "root may open it, but the service's user may not",
            "Give it the group video and the mode 0660, in a udev rule."};
  }
  if (access(node.c_str(), R_OK | W_OK) != 0) {
    return {Grade::kFailure, node, "this user may not open it",
            "Join the group that owns it, usually video, and log in again."};
  }
  return {Grade::kFine, node, "may be opened"};
}

Finding check_camera(const CameraSettings& camera, Backend& backend) {
  const std::string subject = "camera " + camera.name;
  const SourceSettings& settings = camera.source;
  if (std::error_code absent;
      settings.kind == SourceKind::kFile && fs::is_other(settings.location, absent)) {
    return {Grade::kFine, subject, "a pipe, which is left unread"};
  }
  try {
    Probe probe(backend);
    const std::unique_ptr<Source> source = open_source(settings, {}, {}, &probe);
    const std::optional<TimedFrame> frame = source->read();
    if (!frame) {
      throw SourceError(SourceFault::kBadData, describe(settings), "there are no frames");
    }
    const Size size = frame->picture.size();
    const std::string fact = fmt::format(
        "{}x{}{}, decoded by {}", size.width, size.height,
        source->frame_rate() > 0 ? fmt::format(" at {:.3g} frames/s", source->frame_rate()) : "",
        frame->picture.is_on_gpu() ? "NVDEC" : "the CPU");
    if (camera.detector.scan.min_size > std::min(size.width, size.height)) {
      return {Grade::kWarning, subject, fact, "No face can be found: lower detector.min_size."};
    }
    if (!probe.refused_by_nvdec.empty()) {
      return {Grade::kWarning, subject, fact,
              fmt::format("NVDEC cannot decode {} here. Set the camera to H.264 or HEVC in 4:2:0, "
                          "or set decoder: software.",
                          probe.refused_by_nvdec)};
    }
    return {Grade::kFine, subject, fact};
  } catch (const SourceError& error) {
    return {Grade::kFailure, subject, error.what(), advice_for(error.fault(), settings.kind)};
  }
}

}  // namespace facetrackd
