#include "daemon/pipeline/detector_set.h"

#include "detection/merged_detector.h"
#include "models/cascade_xml.h"
#include "models/mirror.h"

namespace facetrackd {

std::shared_ptr<const Detector> DetectorSet::detector_for(const DetectorSettings& settings) {
  std::vector<std::shared_ptr<const Detector>> parts;
  parts.reserve(settings.models.size());
  for (std::size_t index = 0; index < settings.models.size(); ++index) {
    parts.push_back(detector_for(loaded(settings, index), settings.scan));
  }
  return parts.size() == 1 ? parts.front() : std::make_shared<MergedDetector>(std::move(parts));
}

Gate DetectorSet::gate_for(const CameraSettings& camera) {
  if (!camera.tracker.gates) {
    return {};
  }
  Model& model = loaded(camera.detector, 0);
  if (!model.scorer) {
    model.scorer = backend_.make_scorer(model.cascade);
  }
  return {model.scorer, static_cast<int>(model.cascade->stages.size())};
}

void DetectorSet::forget_unused() {
  for (auto& [key, model] : models_) {
    std::erase_if(model.detectors, [](const auto& made) { return made.second.use_count() == 1; });
  }
  std::erase_if(models_, [](const auto& entry) { return entry.second.detectors.empty(); });
}

DetectorSet::Model& DetectorSet::loaded(const DetectorSettings& settings, std::size_t index) {
  const ModelChoice& choice = settings.models[index];
  const auto& times = settings.model_times;
  Model& model =
      models_[{choice, times.empty() ? std::filesystem::file_time_type() : times[index]}];
  if (!model.cascade) {
    const Cascade cascade = read_cascade(choice.file);
    model.cascade = std::make_shared<const Cascade>(choice.mirrored ? mirrored(cascade) : cascade);
  }
  return model;
}

std::shared_ptr<const Detector> DetectorSet::detector_for(Model& model,
                                                          const ScanSettings& settings) {
  for (const auto& [scan, detector] : model.detectors) {
    if (scan == settings) {
      return detector;
    }
  }
  return model.detectors.emplace_back(settings, backend_.make_detector(model.cascade, settings))
      .second;
}

}  // namespace facetrackd
