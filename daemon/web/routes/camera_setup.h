#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "config/settings.h"
#include "daemon/status/camera_edit.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

/// The routes that change cameras. Thread-safe.
class CameraSetup {
 public:
  explicit CameraSetup(CameraEditor edit) : edit_(std::move(edit)) {}

  /// For a PUT or a DELETE that is allowed. `path` starts with the camera's name. Throws Refusal.
  Reply answer(std::string_view path, const Request& request);

 private:
  const CameraEditor edit_;
  ConcurrencyLimit edits_{16, "edits"};
};

/// The camera's zones, lines and masks, as a PUT takes them.
std::string shapes_json(const CameraSettings& camera);

}  // namespace facetrackd::web
