#include "daemon/pipeline/detector_set.h"

#include "models/cascade_xml.h"

namespace facetrackd {

std::shared_ptr<const Detector> DetectorSet::detector_for(const DetectorSettings& settings) {
  Model& model = models_[settings.model];
  if (!model.cascade) {
    model.cascade = std::make_shared<const Cascade>(read_cascade(settings.model));
  }
  for (const auto& [scan, detector] : model.detectors) {
    if (scan == settings.scan) {
      return detector;
    }
  }
  return model.detectors
      .emplace_back(settings.scan, backend_.make_detector(model.cascade, settings.scan))
      .second;
}

}  // namespace facetrackd
