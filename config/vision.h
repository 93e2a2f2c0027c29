// Rules for detector and tracker settings, which the file and the command line share.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "config/settings.h"

namespace facetrackd {

/// Each mirrored model after its original, and none twice.
std::vector<ModelChoice> with_originals(const std::vector<ModelChoice>& models);

/// `text` is fit, off, modes, or the path from `base` of a calibration. Throws ConfigError or
/// ModelError.
void set_illumination(TrackerSettings& tracker, std::string_view text,
                      const std::filesystem::path& base = {});

/// Throws ConfigError if the camera's settings contradict each other.
void check_vision(const CameraSettings& camera);

}  // namespace facetrackd
