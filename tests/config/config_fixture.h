#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "config/load.h"
#include "tests/support/files.h"

namespace facetrackd::test {

/// A camera on lines 1 to 3, to which a test adds keys.
inline constexpr const char* kUrlCamera =
    "cameras:\n  door:\n    source: \"rtsp://camera.example/stream\"\n";

class ConfigTest : public testing::Test {
 protected:
  Settings load(std::string_view yaml) const { return load_settings(folder.write("c.yaml", yaml)); }

  /// The error's message, without the folder; "accepted" if there is none.
  std::string refusal(std::string_view yaml) const {
    try {
      load(yaml);
    } catch (const ConfigError& error) {
      std::string message = error.what();
      const std::string prefix = folder.path() / "";
      for (auto at = message.find(prefix); at != std::string::npos; at = message.find(prefix)) {
        message.erase(at, prefix.size());
      }
      return message;
    }
    return "accepted";
  }

  static std::string door_with(const std::string& rest) { return kUrlCamera + rest; }

  ScratchFolder folder;
};

}  // namespace facetrackd::test
