#include "gpu/cuda/specialised_source.h"

#include <fmt/format.h>

#include "gpu/stage_source.h"

namespace facetrackd::cuda {
namespace {

constexpr std::string_view kKernel = R"(#include "gpu/cuda/tile_scan.cuh"
using namespace facetrackd;
using namespace facetrackd::cuda;

struct ThisModel {{
  static constexpr bool kLbp = {lbp};
  static constexpr int kCompiledStages = {stages};

  static gpu::TileShape shape(const ScanArguments&) {{ return {{{shape}}}; }}

  static __forceinline__ int compiled_total(int stage, const unsigned* window, float normaliser,
                                            const unsigned* left_codes) {{
    int total = 0;
    switch (stage) {{
{cases}
    }}
    return total;
  }}
}};

extern "C" __global__ void __launch_bounds__(kScanThreads, {groups}) {name}(const ScanArguments args) {{
  scan_tile<ThisModel>(args);
}}
)";

}  // namespace

std::string specialised_source(const gpu::PackedCascade& cascade, const gpu::TileShape& shape) {
  const int stages = gpu::stages_to_compile(cascade);
  std::string cases;
  for (int stage = 0; stage < stages; ++stage) {
    cases += fmt::format("case {}:\n{}break;\n", stage, gpu::stage_source(cascade, shape, stage));
  }
  return fmt::format(
      kKernel, fmt::arg("lbp", cascade.kind == FeatureKind::kLbp), fmt::arg("stages", stages),
      fmt::arg("groups", 4),
      fmt::arg("shape", fmt::format("{}, {}, {}, {}, {}, {}, {}", shape.step, shape.columns,
                                    shape.rows, shape.width, shape.height, shape.pitch,
                                    shape.tables)),
      fmt::arg("cases", cases), fmt::arg("name", kSpecialisedKernelName));
}

}  // namespace facetrackd::cuda
