#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "config/settings.h"
#include "tracking/backend.h"

namespace facetrackd {

/// Makes the cameras' detectors, so that each model is read once and equal settings share one.
class DetectorSet {
 public:
  explicit DetectorSet(Backend& backend) : backend_(backend) {}

  /// Throws ModelError.
  std::shared_ptr<const Detector> detector_for(const DetectorSettings& settings);

 private:
  struct Model {
    std::shared_ptr<const Cascade> cascade;
    std::vector<std::pair<ScanSettings, std::shared_ptr<const Detector>>> detectors;
  };

  Backend& backend_;
  std::map<std::filesystem::path, Model> models_;
};

}  // namespace facetrackd
