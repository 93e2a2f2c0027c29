#pragma once

#include <memory>

#include "detection/cpu/vector_cascade.h"

namespace facetrackd::cpu {

/// All that a scan needs and that does not depend on the picture.
struct ScanModel {
  ScanModel(std::shared_ptr<const Cascade> source, double least_contrast);

  std::shared_ptr<const Cascade> cascade;
  double min_contrast;
  Size window;
  bool tilted;
  float flat_normaliser;  ///< a Haar window is flat if its normaliser is this or more
  TableLayouts layouts;
  VectorCascade plain;
  VectorCascade split;
  VectorCascade patch;
};

}  // namespace facetrackd::cpu
