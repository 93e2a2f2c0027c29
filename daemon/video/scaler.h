#pragma once

struct AVFrame;

namespace facetrackd {

/// Fills `to` with `from`, converting between their sizes, pixel formats, matrices and ranges.
/// Throws std::runtime_error for a format that FFmpeg cannot convert.
void scale_frame(const AVFrame& from, AVFrame& to);

}  // namespace facetrackd
