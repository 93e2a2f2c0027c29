#pragma once

#include <string>
#include <string_view>

namespace facetrackd {

struct UrlParts {
  std::string_view scheme;  ///< with its "://"
  std::string_view login;   ///< without its "@"
  std::string_view host;    ///< with its port
  std::string_view tail;    ///< path, query and fragment
};

/// Leaves only letters, digits and `-._~` as they are.
std::string percent_encode(const std::string& text);
std::string percent_decode(const std::string& text);

/// Splits where FFmpeg does.
UrlParts split_url(std::string_view url);

/// A plain #, / or ? in a password ends the URL's host early, and leaves the @ in its tail.
bool may_hold_split_login(std::string_view url);

/// Why the URL can never be opened, or nothing. It quotes no part of the URL.
std::string_view mistake_in_url(std::string_view url);

inline constexpr std::string_view kSplitLoginAdvice =
    "a #, / or ? in a URL's password must be written %23, %2F or %3F; the keys username and "
    "password need no encoding";

}  // namespace facetrackd
