#pragma once

#include "config/load.h"
#include "config/yaml/field.h"

namespace facetrackd {

/// A camera while its keys are being read.
struct CameraDraft : CameraSettings {
  bool has_source = false;        ///< a bad source must not make its other keys look wrong too
  bool has_cascade_keys = false;  ///< then the default model is the cascade
  bool has_min_size = false;
};

inline constexpr double kMinRate = 0.01;
inline constexpr double kMaxRate = 1000;
inline constexpr double kMaxSeconds = 600;  ///< of a tracker's timeouts
inline constexpr double kMaxMinDwell = 86'400;
inline constexpr double kMinWeight = 0.01;
inline constexpr double kMaxWeight = 1000;
inline constexpr std::size_t kMaxShapes = 64;  ///< of each kind, in one picture
inline constexpr std::size_t kMaxCorners = 256;

// The sections that say how faces are found and followed.
void read_detector(const Field& field, CameraDraft& camera);
void read_tracker(const Field& field, CameraDraft& camera);

// What is drawn on a camera's picture.
void read_masks(const Field& field, CameraDraft& camera);
void read_hidden_areas(const Field& field, CameraDraft& camera);
void read_zones(const Field& field, CameraDraft& camera);
void read_lines(const Field& field, CameraDraft& camera);

void read_restream(const Field& field, CameraDraft& camera);

void read_cluster(const Field& field, Settings& settings);
/// Reports what keeps a camera from moving between pods.
void check_shared_camera(const Field& field, const CameraDraft& camera,
                         const ClusterSettings& cluster);

void read_tls_keys(const Field& field, CameraTls& tls);

/// Reports what is wrong with the keys of a login that stand beside this URL.
void check_login(const Field& section, std::string_view url);

/// Changes `settings` as the file says. What is wrong goes to the file's mistakes.
void read_settings(const Field& root, const OutputsReader& read_outputs, const FileChanges& changes,
                   Settings& settings);

}  // namespace facetrackd
