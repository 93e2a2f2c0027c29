// A trainer's state as bytes, so that a run can be stopped and taken up again.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "detection/training/trainer.h"

namespace facetrackd::training {

class CheckpointError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string checkpoint_of(const Trainer& trainer);

/// Throws CheckpointError if the bytes are damaged, or belong to other material or settings.
void resume_from(std::string_view checkpoint, Trainer& trainer);

}  // namespace facetrackd::training
