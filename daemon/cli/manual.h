// The man page and the shell completion, written from the command line's own definitions.
#pragma once

#include <string>
#include <vector>

namespace facetrackd {

struct ManualOption {
  std::vector<std::string> names;  ///< with their dashes; an argument has one name without
  bool takes_value = false;
  std::vector<std::string> choices;
  std::string purpose;
  std::string default_value;
};

struct ManualCommand {
  std::string name;  ///< such as "bench detect"
  std::string purpose;
  std::vector<ManualOption> options;
  std::string examples;
};

std::string man_page(const std::vector<ManualCommand>& commands);
std::string bash_completion(const std::vector<ManualCommand>& commands);

}  // namespace facetrackd
