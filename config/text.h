#pragma once

#include <span>
#include <string>
#include <string_view>

namespace facetrackd {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// Puts `prefix` before each line but the first.
std::string with_later_lines_after(std::string_view prefix, std::string_view lines);

/// The letters, digits, `_` and `-` that the text starts with.
std::string_view leading_word(std::string_view text);

inline constexpr std::size_t kMaxNameLength = 64;

/// Whether the text is one such word, and so safe in paths, topics and messages.
inline bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= kMaxNameLength && leading_word(text) == text;
}

/// The choice that `word` is probably a misspelling of; empty if none is close.
std::string_view nearest_spelling(std::string_view word, std::span<const std::string_view> choices);

/// Whether text given as a path could be a mistyped URL or pipeline, with a login or a token in it.
bool may_hold_secret(std::string_view path);

/// Replaces `${NAME}` by that environment variable and `$$` by `$`. Throws ConfigError.
std::string expand_variables(std::string_view text);

}  // namespace facetrackd
