#pragma once

#include <span>
#include <string_view>

namespace facetrackd::web {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

/// The files of page/, and the API's description.
std::span<const PageFile> page_files();

}  // namespace facetrackd::web
