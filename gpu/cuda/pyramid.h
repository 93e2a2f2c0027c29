#pragma once

#include <cstdint>

#include "gpu/cuda/device_frame.h"
#include "gpu/cuda/runtime.h"
#include "gpu/cuda/scan_arguments.h"
#include "gpu/pyramid_layout.h"

namespace facetrackd::cuda {

/// A PyramidLayout with its tables on the GPU.
struct DeviceLayout {
  explicit DeviceLayout(const gpu::PyramidLayout& layout)
      : levels(upload(layout.levels)), taps(upload(layout.taps)), passes(layout.passes) {}

  DeviceBuffer<gpu::PackedLevel> levels;
  DeviceBuffer<gpu::PackedTap> taps;
  std::vector<gpu::PyramidPass> passes;
};

/// Which integral tables a model reads besides the plain sums.
struct TableChoice {
  bool squares = false;
  bool tilted = false;
};

/// The flat buffers of one frame in flight.
class Pyramid {
 public:
  /// Starts resizing and integrating one pass's levels. The result lasts until the next call.
  FlatTables build(const DeviceLuma& source, const DeviceLayout& layout,
                   const gpu::PyramidPass& pass, TableChoice choice, const Stream& stream);

  const std::uint8_t* pixels() const { return pixels_.data(); }

 private:
  DeviceBuffer<std::uint8_t> pixels_;
  DeviceBuffer<unsigned> sums_;
  DeviceBuffer<unsigned> squares_;
  DeviceBuffer<unsigned> tilted_;
};

}  // namespace facetrackd::cuda
