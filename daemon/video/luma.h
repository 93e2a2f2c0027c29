#pragma once

#include "detection/image.h"

struct AVFrame;

namespace facetrackd {

/// Writes 8-bit full-range luma, as stored and not turned. `to` must have the frame's size.
void extract_luma(const AVFrame& frame, GreySpan to);

/// The same, but always by way of RGB and grey_of, as still pictures are read.
void extract_grey_through_rgb(const AVFrame& frame, GreySpan to);

}  // namespace facetrackd
