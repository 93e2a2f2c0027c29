#include "gpu/cuda/device_cascade.h"

#include <spdlog/spdlog.h>

#include <future>

#include "gpu/cuda/specialised_source.h"
#include "gpu/cuda/table_kernels.h"
#include "gpu/tile_shape.h"

namespace facetrackd::cuda {

DeviceCascade::DeviceCascade(const Cascade& cascade, DeviceTraits device,
                             const NvrtcCompiler* compiler)
    : lbp_(cascade.kind == FeatureKind::kLbp),
      window_{cascade.window_width, cascade.window_height},
      stage_count_(static_cast<int>(cascade.stages.size())),
      table_choice_{.squares = !lbp_, .tilted = cascade.has_tilted_features()},
      shapes_{gpu::choose_tile_shape(cascade, 1, device.shared_bytes),
              gpu::choose_tile_shape(cascade, 2, device.shared_bytes)} {
  const gpu::PackedCascade packed = gpu::pack_cascade(cascade);
  stages_ = upload(packed.stages);
  stage_thresholds_ = upload(packed.stage_thresholds);
  nodes_ = upload(packed.nodes);
  left_codes_ = upload(packed.left_codes);
  for (const gpu::TileShape& shape : shapes_) {
    const gpu::TileNodes nodes = gpu::pack_tile_nodes(packed, shape);
    step_nodes_.push_back({upload(nodes.corners), upload(nodes.tests), upload(nodes.branches)});
    kernels_.push_back(
        ScanKernel::built_in(table_kernel(cascade.kind, shape), device.shared_bytes));
  }
  if (compiler == nullptr) {
    return;
  }
  try {
    specialise(packed, device, *compiler);
  } catch (const BackendError& error) {
    spdlog::warn("cannot compile this model, so the slower table-driven kernels serve: {}",
                 error.what());
  }
}

void DeviceCascade::specialise(const gpu::PackedCascade& packed, DeviceTraits device,
                               const NvrtcCompiler& compiler) {
  std::array<std::future<std::string>, 2> code;
  for (std::size_t index = 0; index < shapes_.size(); ++index) {
    if (shapes_[index].tables > 0) {
      code[index] = std::async(std::launch::async, [&, index] {
        return compiler.compile(specialised_source(packed, shapes_[index]), device.architecture);
      });
    }
  }
  for (std::size_t index = 0; index < shapes_.size(); ++index) {
    if (code[index].valid()) {
      kernels_[index] = ScanKernel::from_machine_code(code[index].get(), kSpecialisedKernelName,
                                                      device.shared_bytes);
      specialised_ = true;
    }
  }
}

CascadeTables DeviceCascade::exact_tables() const {
  return {lbp_, window_.width, window_.height, stage_count_, stages_.data(),
          stage_thresholds_.data(), nodes_.data(), left_codes_.data()};
}

FlatTest DeviceCascade::flat_test(double min_contrast) const {
  const double deviation = min_contrast * (window_.width - 2) * (window_.height - 2);
  return {1 + static_cast<long long>(0.99 * deviation * deviation), 1 / min_contrast};
}

void DeviceCascade::scan(const DeviceLayout& layout, const gpu::PyramidPass& pass,
                         FlatTables tables, double min_contrast, HitList hits,
                         const Stream& stream) const {
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    const gpu::LevelRun& run = pass.by_step[index];
    if (run.tiles == 0) {
      continue;
    }
    const StepNodes& nodes = step_nodes_[index];
    kernels_[index].launch(
        {.levels = layout.levels.data() + run.first,
         .level_count = run.count,
         .shape = shapes_[index],
         .tables = tables,
         .cascade = {lbp_, window_.width, window_.height, stage_count_, stages_.data(),
                     stage_thresholds_.data(), nodes_.data(), left_codes_.data(),
                     nodes.corners.data(), nodes.tests.data(), nodes.branches.data()},
         .flat = flat_test(min_contrast),
         .hits = hits},
        run.tiles, stream);
  }
}

}  // namespace facetrackd::cuda
