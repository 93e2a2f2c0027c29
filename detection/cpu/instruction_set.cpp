#include "detection/cpu/instruction_set.h"

#include "detection/cpu/simd_targets.h"
// Only after the choice of targets:
#include <hwy/targets.h>

namespace facetrackd::cpu {

std::string instruction_set() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

}  // namespace facetrackd::cpu
