// What `doctor` says of files, folders and ports.

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "config/addresses.h"
#include "daemon/cli/doctor/checks.h"
#include "daemon/web/server/listening_socket.h"

namespace facetrackd {
namespace {

namespace fs = std::filesystem;
using Grade = Finding::Grade;

std::set<fs::path> written_folders(const OutputsSettings& outputs) {
  std::set<fs::path> folders;
  for (const OutputPlan& plan : outputs.plans) {
    folders.insert(plan.written_folders.begin(), plan.written_folders.end());
  }
  if (outputs.shots) {
    folders.insert(outputs.shots->folder);
  }
  if (outputs.clips) {
    folders.insert(outputs.clips->folder);
  }
  return folders;
}

std::set<fs::path> read_files(const Settings& settings) {
  std::set<fs::path> files;
  for (const CameraSettings& camera : settings.cameras) {
    if (camera.source.kind == SourceKind::kFile) {
      files.insert(camera.source.location);
    }
    for (const ModelChoice& model : camera.detector.models) {
      files.insert(model.file);
    }
  }
  return files;
}

bool is_under(const fs::path& path, std::initializer_list<std::string_view> folders) {
  std::error_code unknown;
  const std::string real = fs::weakly_canonical(path, unknown).native() + '/';
  return std::ranges::any_of(folders, [&](auto folder) { return real.starts_with(folder); });
}

}  // namespace

void check_outputs(const OutputsSettings& outputs, bool has_daemon, Findings& findings) {
  for (const fs::path& folder : written_folders(outputs)) {
    fs::path existing = folder;
    for (std::error_code absent; !fs::exists(existing, absent) && existing.has_relative_path();) {
      existing = existing.parent_path();
    }
    if (access(existing.c_str(), W_OK | X_OK) == 0) {
      findings.push_back({Grade::kFine, folder, "may be written"});
    } else {
      findings.push_back({Grade::kFailure, folder, "this user may not write here",
                          "Change its owner, or name another folder."});
    }
  }
  for (const OutputPlan& plan : outputs.plans) {
    try {
      if (const auto& address = plan.listens_on; address && !has_daemon) {
        const web::ListeningSocket trial(*address, nullptr);
        findings.push_back(
            {Grade::kFine, plan.name, host_and_port(address->host, address->port) + " is free"});
      }
    } catch (const std::system_error& error) {
      findings.push_back({Grade::kFailure, plan.name, error.what(),
                          "Stop what listens there, or change outputs." + plan.name + ".listen."});
    }
  }
}

void check_against_unit(const ServiceSettings& settings, Findings& findings) {
  for (const fs::path& file : read_files(settings)) {
    struct stat status{};
    if (is_under(file, {"/home/", "/root/", "/tmp/", "/var/tmp/", "/run/user/"})) {
      findings.push_back(
          {Grade::kWarning, file, "the service cannot see this folder", "Move it, to /srv say."});
    } else if (stat(file.c_str(), &status) == 0 && status.st_uid == 0 &&
               (status.st_mode & (status.st_gid == 0 ? S_IROTH : S_IROTH | S_IRGRP)) == 0) {
      findings.push_back({Grade::kWarning, file, "only root may read it",
                          "Give it the group facetrackd and the mode 0640."});
    }
  }
  for (const fs::path& folder : written_folders(settings.outputs)) {
    if (!is_under(folder,
                  {"/var/log/facetrackd/", "/var/lib/facetrackd/", "/var/cache/facetrackd/"})) {
      findings.push_back({Grade::kWarning, folder, "the unit does not let the service write here",
                          "Use /var/lib/facetrackd, or add ReadWritePaths= by systemctl edit."});
    }
  }
}

}  // namespace facetrackd
