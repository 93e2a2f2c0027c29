#pragma once

#include <array>
#include <vector>

#include "gpu/cuda/nvrtc_compiler.h"
#include "gpu/cuda/pyramid.h"
#include "gpu/cuda/scan_kernel.h"
#include "gpu/packed_cascade.h"

namespace facetrackd::cuda {

struct DeviceTraits {
  int architecture = 0;  ///< 90 for sm_90
  int shared_bytes = 0;  ///< the most that one block can have
};

/// A model on the GPU: its tables, and a kernel for each scan step.
class DeviceCascade {
 public:
  /// Without a compiler, or if it fails, the table-driven kernels serve.
  DeviceCascade(const Cascade& cascade, DeviceTraits device, const NvrtcCompiler* compiler);

  Size window() const { return window_; }
  TableChoice table_choice() const { return table_choice_; }
  const std::array<gpu::TileShape, 2>& shapes() const { return shapes_; }
  bool is_specialised() const { return specialised_; }

  /// Without the nodes for tiles.
  CascadeTables exact_tables() const;
  FlatTest flat_test(double min_contrast) const;

  /// Starts scanning the levels of one pass.
  void scan(const DeviceLayout& layout, const gpu::PyramidPass& pass, FlatTables tables,
            double min_contrast, HitList hits, const Stream& stream) const;

 private:
  struct StepNodes {
    DeviceBuffer<gpu::NodeCorners> corners;
    DeviceBuffer<gpu::NodeTest> tests;
    DeviceBuffer<gpu::NodeBranches> branches;
  };

  void specialise(const gpu::PackedCascade& packed, DeviceTraits device,
                  const NvrtcCompiler& compiler);

  bool lbp_;
  Size window_;
  int stage_count_;
  TableChoice table_choice_;
  bool specialised_ = false;
  DeviceBuffer<gpu::PackedStage> stages_;
  DeviceBuffer<float> stage_thresholds_;
  DeviceBuffer<gpu::ExactNode> nodes_;
  DeviceBuffer<unsigned> left_codes_;
  // For steps 1 and 2:
  std::array<gpu::TileShape, 2> shapes_;
  std::vector<StepNodes> step_nodes_;
  std::vector<ScanKernel> kernels_;
};

}  // namespace facetrackd::cuda
