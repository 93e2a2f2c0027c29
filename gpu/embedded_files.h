#pragma once

#include <span>

namespace facetrackd::gpu {

struct EmbeddedFile {
  const char* name;  ///< its path in the project
  const char* text;
};

// The sources that are compiled at run time. The build generates these.
std::span<const EmbeddedFile> cuda_headers();
std::span<const EmbeddedFile> opencl_sources();

}  // namespace facetrackd::gpu
