#include <spdlog/spdlog.h>

#include <chrono>
#include <fstream>
#include <sstream>

#include "daemon/cli/single_camera.h"
#include "daemon/cli/standard_output.h"
#include "daemon/cli/training_material.h"
#include "daemon/outputs/whole_file.h"
#include "detection/training/checkpoint.h"
#include "models/ilbp_xml.h"

namespace facetrackd {
namespace {

namespace fs = std::filesystem;

void resume(const fs::path& checkpoint, training::Trainer& trainer) {
  std::ostringstream bytes;
  bytes << std::ifstream(checkpoint, std::ios::binary).rdbuf();
  try {
    training::resume_from(bytes.view(), trainer);
  } catch (const training::CheckpointError& error) {
    throw std::runtime_error(
        fmt::format("{}: {}; delete it to start again", checkpoint.string(), error.what()));
  }
  spdlog::info("going on after stage {}, from {}", trainer.state().cascade.stages.size(),
               checkpoint.string());
}

}  // namespace

int train_command(const TrainOptions& options) {
  if (!options.output.has_filename()) {
    throw UsageError("--output needs a file's name");
  }
  refuse_overwriting("--output", options.output, {options.boxes});
  {
    const WholeFile probe(options.output);  // so that a bad path is known before the training
  }
  const auto start = std::chrono::steady_clock::now();
  const int threads = options.threads > 0 ? options.threads : usable_cores();
  training::Trainer trainer(load_material(options, threads), options.training, threads);
  const fs::path checkpoint = options.output.string() + ".checkpoint";
  if (fs::exists(checkpoint)) {
    resume(checkpoint, trainer);
  }

  const Cascade& cascade = trainer.state().cascade;
  while (const std::optional<training::Validation> validation = trainer.add_stage()) {
    WholeFile(checkpoint).commit(training::checkpoint_of(trainer));
    spdlog::info(
        "stage {} of at most {}, after {:.0f} s: {} look-ups; validation keeps {:.1f}% of objects "
        "and {:.3g} in a million background windows",
        cascade.stages.size(), options.training.stages,
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
        cascade.lookups.size(), 100 * validation->recall, 1e6 * validation->false_rate);
  }
  WholeFile(options.output).commit(ilbp_xml(cascade));
  fs::remove(checkpoint);
  write_results(fmt::format("{} stages with {} look-ups: {}\n", cascade.stages.size(),
                            cascade.lookups.size(), options.output.string()));
  return 0;
}

}  // namespace facetrackd
