#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

// Checks of the files that settings name. Each throws ConfigError.
namespace facetrackd {

/// Finds models and checks that they parse, reading each file once however many cameras use it.
class ModelChecker {
 public:
  /// As find_model(). Throws ModelError too.
  std::filesystem::path checked(std::string_view name, const std::filesystem::path& base);

 private:
  std::map<std::filesystem::path, std::string> problems_;  ///< empty for a good file
};

/// The whole file. The error gives the cause but not the name.
std::string read_small_file(const std::filesystem::path& file, std::size_t most_bytes);

/// The file `name` from `base`. If that cannot be opened, systemd's credential of that name, with
/// each / as _.
std::filesystem::path file_or_credential(std::string_view name, const std::filesystem::path& base);

/// The only line of that.
std::string read_secret_file(std::string_view name, const std::filesystem::path& base);

void check_input_file(const std::filesystem::path& file);

/// The file itself need not exist yet.
void check_output_file(const std::filesystem::path& file);

/// It need not exist yet either.
void check_output_folder(const std::filesystem::path& folder);

}  // namespace facetrackd
