#include "daemon/video/sources/secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <mutex>

#include "base/text.h"
#include "daemon/video/sources/url.h"

namespace facetrackd {
namespace {

constexpr std::string_view kMask = "***";
constexpr std::string_view kSchemeEnd = "://";
constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view password_of(std::string_view login) {
  const std::size_t colon = login.find(':');
  return colon == kNowhere ? std::string_view() : login.substr(colon + 1);
}

/// The values in a URL's tail, in order. Some cameras take `password=...` in the path, and some a
/// bare token as the query.
std::vector<std::string_view> parameter_values(std::string_view tail) {
  std::vector<std::string_view> values;
  for (bool in_query = false; !tail.empty();) {
    const std::string_view field = tail.substr(0, tail.find_first_of(in_query ? "&" : "?&"));
    if (const std::size_t equals = field.find('='); equals != kNowhere) {
      values.push_back(field.substr(equals + 1));
    } else if (in_query || !values.empty()) {
      values.push_back(field);
    }
    tail.remove_prefix(field.size());
    in_query = in_query || tail.starts_with('?');
    tail.remove_prefix(tail.empty() ? 0 : 1);
  }
  return values;
}

std::string mask_urls_in(std::string_view text) {
  std::string masked;
  for (std::size_t at = 0; (at = text.find(kSchemeEnd)) != kNowhere;) {
    const std::size_t end = std::min(text.find_first_of(kSpaces, at), text.size());
    masked.append(text.substr(0, at)).append(mask_url(text.substr(at, end - at)));
    text.remove_prefix(end);
  }
  return masked.append(text);
}

bool names_a_secret(std::string_view property) {
  const std::string name = lower_case(property);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"pass", "pw", "secret", "token", "key", "auth",
                                              "user", "header", "cookie", "streamid"},
      [&](std::string_view word) { return name.find(word) != kNowhere; });
}

/// The property value that starts `text`: up to a space that is neither quoted nor escaped.
std::string_view leading_value(std::string_view text) {
  char quote = 0;
  std::size_t end = 0;
  for (; end < text.size() && (quote != 0 || kSpaces.find(text[end]) == kNowhere); ++end) {
    if (text[end] == '\\') {
      ++end;
    } else if (text[end] == quote) {
      quote = 0;
    } else if (quote == 0 && (text[end] == '"' || text[end] == '\'')) {
      quote = text[end];
    }
  }
  return text.substr(0, end);
}

std::vector<std::string> secrets_of(const SourceSettings& settings) {
  std::vector<std::string> secrets{settings.password, percent_encode(settings.password)};
  if (settings.kind == SourceKind::kUrl) {
    const UrlParts url = split_url(settings.location);
    std::vector<std::string_view> found = parameter_values(url.tail);
    // Masking the 1 of `channel=1` wherever it occurs would leave no message readable.
    std::erase_if(found, [](std::string_view value) { return value.size() < 4; });
    found.push_back(password_of(url.login));
    if (url.tail.find('@') != kNowhere) {
      // What was taken for a host and a port may be part of a password: see mask_url.
      found.push_back(url.host.substr(0, url.host.find(':')));
      found.push_back(password_of(url.host));
    }
    for (const std::string_view secret : found) {
      secrets.emplace_back(secret);
      secrets.push_back(percent_decode(secrets.back()));
    }
  }
  std::erase(secrets, "");
  return secrets;
}

struct Registry {
  std::mutex mutex;
  std::list<std::vector<std::string>> sources;
};

/// Never destroyed, since an abandoned capture may log while the process exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

std::string url_with_login(const SourceSettings& settings) {
  if (settings.username.empty() && settings.password.empty()) {
    return settings.location;
  }
  const UrlParts url = split_url(settings.location);
  return fmt::format("{}{}:{}@{}{}", url.scheme,
                     settings.username.empty()
                         ? std::string(url.login.substr(0, url.login.find(':')))
                         : percent_encode(settings.username),
                     settings.password.empty() ? std::string(password_of(url.login))
                                               : percent_encode(settings.password),
                     url.host, url.tail);
}

std::string mask_url(std::string_view url) {
  const UrlParts parts = split_url(url);
  std::string masked(parts.scheme);
  if (parts.tail.find('@') != kNowhere) {
    // A password with an unencoded / ? or # looks like this, and then no part is safe to show.
    return masked.append(kMask);
  }
  masked.append(parts.host);
  std::string_view rest = parts.tail.substr(0, parts.tail.find('#'));
  for (const std::string_view value : parameter_values(rest)) {
    const auto start = static_cast<std::size_t>(value.data() - rest.data());
    masked.append(rest.substr(0, start)).append(kMask);
    rest.remove_prefix(start + value.size());
  }
  return masked.append(rest);
}

std::string mask_pipeline(std::string_view pipeline) {
  std::string masked;
  for (std::size_t equals = 0; (equals = pipeline.find('=')) != kNowhere;) {
    std::string_view name = pipeline.substr(0, equals);
    name = name.substr(0, name.find_last_not_of(kSpaces) + 1);
    name.remove_prefix(name.find_last_of(kSpaces) + 1);
    const std::size_t start =
        std::min(pipeline.find_first_not_of(kSpaces, equals + 1), pipeline.size());
    const std::string_view value = leading_value(pipeline.substr(start));
    const bool url_without_property = name.find(kSchemeEnd) != kNowhere;
    masked.append(mask_urls_in(
        pipeline.substr(0, url_without_property ? name.data() - pipeline.data() : start)));
    if (names_a_secret(name) || url_without_property) {
      masked.append(kMask);
    } else if (value.find(kSchemeEnd) != kNowhere) {
      const std::size_t quotes = value.front() == '"' && value.back() == '"' ? 1 : 0;
      masked.append(mask_url(value.substr(quotes, value.size() - 2 * quotes)));
    } else {
      masked.append(value);
    }
    pipeline.remove_prefix(start + value.size());
  }
  return masked.append(mask_urls_in(pipeline));
}

KnownSecrets::KnownSecrets(const SourceSettings& settings) {
  const std::scoped_lock lock(registry().mutex);
  entry_ = registry().sources.insert(registry().sources.end(), secrets_of(settings));
}

KnownSecrets::~KnownSecrets() {
  const std::scoped_lock lock(registry().mutex);
  registry().sources.erase(entry_);
}

std::string remove_secrets(std::string_view message) {
  // All are marked before any is replaced, since one secret may lie inside another.
  std::vector<bool> hidden(message.size());
  {
    const std::scoped_lock lock(registry().mutex);
    for (const std::vector<std::string>& secrets : registry().sources) {
      for (const std::string& secret : secrets) {
        for (std::size_t at = 0; (at = message.find(secret, at)) != kNowhere; ++at) {
          std::fill_n(hidden.begin() + at, secret.size(), true);
        }
      }
    }
  }
  std::string masked;
  for (std::size_t i = 0; i < message.size(); ++i) {
    if (!hidden[i]) {
      masked += message[i];
    } else if (i == 0 || !hidden[i - 1]) {
      masked += kMask;
    }
  }
  return mask_urls_in(masked);
}

}  // namespace facetrackd
