#include "config/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

#include "config/load.h"

namespace facetrackd {
namespace {

bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_word_character(char c) {
  return is_lower(c) || is_upper(c) || (c >= '0' && c <= '9') || c == '_' || c == '-';
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string variable(const std::string& name) {
  if (const char* value = std::getenv(name.c_str())) {
    return value;
  }
  // Without the customary capitals it may well be a piece of a password.
  const bool customary = std::ranges::none_of(name, is_lower);
  throw ConfigError(fmt::format("the environment variable {} is not set (write $$ for a plain $)",
                                customary ? name : "named here"));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string with_later_lines_after(std::string_view prefix, std::string_view lines) {
  std::string text;
  for (const char letter : lines) {
    text += letter;
    text += letter == '\n' ? prefix : "";
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

std::string_view nearest_spelling(std::string_view word,
                                  std::span<const std::string_view> choices) {
  const std::string lower = lower_case(word);
  std::size_t too_far = word.size() < 4 ? 2 : std::clamp<std::size_t>(word.size() / 3, 2, 3) + 1;
  std::string_view nearest;
  for (const std::string_view choice : choices) {
    if (const std::size_t distance = edit_distance(lower, lower_case(choice)); distance < too_far) {
      too_far = distance;
      nearest = choice;
    }
  }
  return nearest;
}

bool may_hold_secret(std::string_view path) {
  return path.find_first_of("@?=:") != std::string_view::npos;
}

std::string expand_variables(std::string_view text) {
  std::string expanded;
  while (!text.empty()) {
    if (text.starts_with("${")) {
      const std::string_view name = leading_word(text.substr(2));
      text.remove_prefix(2 + name.size());
      if (name.empty() || !text.starts_with('}')) {
        throw ConfigError("a variable is written ${NAME}; write $$ for a plain $");
      }
      expanded += variable(std::string(name));
      text.remove_prefix(1);
    } else {
      expanded += text.front();
      text.remove_prefix(text.starts_with("$$") ? 2 : 1);
    }
  }
  return expanded;
}

}  // namespace facetrackd
