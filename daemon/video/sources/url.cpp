#include "daemon/video/sources/url.h"

#include <curl/curl.h>

#include <memory>

#include "base/text.h"
#include "config/addresses.h"

namespace facetrackd {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

}  // namespace

std::string percent_encode(const std::string& text) {
  const CurlText encoded(curl_easy_escape(nullptr, text.c_str(), 0), curl_free);
  return encoded ? encoded.get() : throw std::bad_alloc();
}

std::string percent_decode(const std::string& text) {
  const CurlText decoded(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr), curl_free);
  return decoded ? decoded.get() : throw std::bad_alloc();
}

UrlParts split_url(std::string_view url) {
  constexpr std::string_view kSeparator = "://";
  UrlParts parts;
  if (const std::size_t end = url.find(kSeparator); end != std::string_view::npos) {
    parts.scheme = url.substr(0, end + kSeparator.size());
    url.remove_prefix(parts.scheme.size());
  }
  parts.host = url.substr(0, url.find_first_of("/?#"));
  parts.tail = url.substr(parts.host.size());
  if (const std::size_t at = parts.host.rfind('@'); at != std::string_view::npos) {
    parts.login = parts.host.substr(0, at);
    parts.host.remove_prefix(at + 1);
  }
  return parts;
}

bool may_hold_split_login(std::string_view url) {
  const UrlParts parts = split_url(url);
  return parts.tail.find('@') != std::string_view::npos && parts.scheme != "srt://";
}

std::string_view mistake_in_url(std::string_view url) {
  const UrlParts parts = split_url(url);
  const std::string_view past_address = parts.host.substr(parts.host.rfind(']') + 1);
  const std::size_t colon = past_address.find(':');
  const auto is_bad_port = [&](std::size_t length) {
    return colon != std::string_view::npos &&
           !number_within(past_address.substr(colon + 1, length), 1, kMaxPort);
  };
  if (may_hold_split_login(url) &&
      (is_bad_port(std::string_view::npos) || parts.tail.starts_with('#'))) {
    return kSplitLoginAdvice;
  }
  // FFmpeg ignores what follows the digits.
  const std::size_t digits = past_address.substr(colon + 1).find_first_not_of("0123456789");
  return is_bad_port(digits) ? "the URL's port is not a number from 1 to 65535" : "";
}

}  // namespace facetrackd
