#pragma once

#include "daemon/video/libav.h"

namespace facetrackd {

/// The area, grown within the frame so that no plane is cut between its samples.
Box widened_for_copying(const Box& area, Size frame);

/// Such an area, from the host or the GPU, as a frame on the host. Throws std::runtime_error.
libav::Owned<AVFrame> copy_part(const AVFrame& frame, const Box& area);

}  // namespace facetrackd
