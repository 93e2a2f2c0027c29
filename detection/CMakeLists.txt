pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy>=1.0.3)

facetrackd_library(detection
  SOURCES
    cascade_window.cpp code_planes.cpp grouping.cpp image.cpp integral.cpp merged_detector.cpp
    reference_detector.cpp reference_scorer.cpp resize.cpp scan_plan.cpp stage_rounding.cpp
    cpu/cpu_detector.cpp cpu/decision_forms.cpp cpu/scan_model.cpp cpu/tile.cpp cpu/tile_resize.cpp
    cpu/instruction_set.cpp cpu/tile_scan.cpp cpu/vector_cascade.cpp cpu/worker_team.cpp
    cpu/ilbp_scan.cpp cpu/strips.cpp
  PUBLIC facetrackd::models Threads::Threads
  PRIVATE fmt::fmt PkgConfig::hwy)

facetrackd_library(training
  SOURCES
    training/booster.cpp training/checkpoint.cpp training/miner.cpp training/trainer.cpp
    training/variation.cpp
  PUBLIC facetrackd::detection
  PRIVATE fmt::fmt)
