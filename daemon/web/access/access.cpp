#include "daemon/web/access/access.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/utsname.h>

#include <algorithm>
#include <ctime>
#include <limits>

#include "base/digest.h"
#include "base/json.h"
#include "base/random_word.h"
#include "base/text.h"

namespace facetrackd::web {
namespace {

constexpr int kSessionSeconds = 30 * 86'400;
constexpr int kPodSessionSeconds = 86'400;
constexpr std::size_t kMostKnownSessions = 256;

/// Without its port or its brackets.
std::string host_in(std::string_view authority) {
  return lower_case(authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                               : authority.substr(0, authority.find(':')));
}

bool is_listed(const std::string& host, const HttpSettings& settings) {
  return std::ranges::count(settings.allowed_hosts, host) > 0;
}

bool is_own_name(const std::string& host) {
  utsname system{};
  const std::string own = uname(&system) == 0 ? lower_case(system.nodename) : "localhost";
  return host == "localhost" || host == own || host == own + ".local";
}

/// Browsers share cookies among a host's ports.
std::string cookie_name(const HttpSettings& settings) {
  return fmt::format("facetrackd{}", settings.address.port);
}

/// A session is `EXPIRY.RANDOM.SIGNATURE`, and this makes it of its first two parts.
std::string signed_session(std::string_view start, const HttpSettings& settings) {
  return fmt::format("{}.{}", start,
                     hmac_sha256_hex(settings.token, fmt::format("session {}", start)));
}

bool is_signed(const std::string& session, const HttpSettings& settings) {
  return is_same_secret(session, signed_session(session.substr(0, session.rfind('.')), settings));
}

std::string new_session(int seconds, const HttpSettings& settings) {
  return signed_session(fmt::format("{}.{}", std::time(nullptr) + seconds, random_word()),
                        settings);
}

bool is_unexpired(std::string_view session) {
  using Limits = std::numeric_limits<std::time_t>;
  return number_within(session.substr(0, session.find('.')), std::time(nullptr), Limits::max())
      .has_value();
}

/// Other programs' cookies come too, and libmicrohttpd stops at the first that is not valid.
std::vector<std::string> unexpired_sessions_in(const Request& request,
                                               const HttpSettings& settings) {
  std::vector<std::string> sessions{request.header("x-session")};
  const std::string prefix = cookie_name(settings) + '=';
  for (const std::string& cookie : split(request.header("cookie"), ';')) {
    if (trimmed(cookie).starts_with(prefix)) {
      sessions.emplace_back(trimmed(cookie).substr(prefix.size()));
    }
  }
  std::erase_if(sessions, std::not_fn(is_unexpired));
  return sessions;
}

std::string token_in(std::string_view authorization) {
  const std::string scheme = lower_case(leading_word(authorization));
  const std::string_view credentials = trimmed(authorization.substr(scheme.size()));
  if (scheme == "basic") {
    const std::string login = from_base64(credentials);
    return login.substr(login.find(':') + 1);
  }
  return scheme == "bearer" ? std::string(credentials) : "";
}

}  // namespace

void check_host_and_origin(const Request& request, const HttpSettings& settings) {
  const std::string authority = lower_case(request.header("host"));
  if (const std::string host = host_in(authority); !host.empty() && !is_numeric_address(host) &&
                                                   !is_own_name(host) &&
                                                   !is_listed(host, settings)) {
    throw Refusal(403, "this name of the host is not in outputs.http.allowed_hosts");
  }
  const std::string origin = lower_case(request.header("origin"));
  const std::size_t scheme_end = origin.find("://");
  const std::string from = scheme_end == std::string::npos ? "" : origin.substr(scheme_end + 3);
  if (!origin.empty() &&
      (from.empty() || (from != authority && !is_listed(host_in(from), settings)))) {
    throw Refusal(403, "requests from other sites' pages are refused");
  }
}

void check_writing(const Request& request, const HttpSettings& settings) {
  if (settings.token.empty()) {
    throw Refusal(403, "nothing can be changed until outputs.http has a token");
  }
  // An Origin on an allowed host has passed, whatever its port. Browsers say more exactly.
  if (const std::string site = request.header("sec-fetch-site");
      !site.empty() && site != "same-origin") {
    throw Refusal(403, "requests from other sites' pages are refused");
  }
}

bool Authenticator::has_token(const Request& request, const HttpSettings& settings) {
  if (settings.token.empty()) {
    return true;
  }
  const std::string token = token_in(request.header("authorization"));
  const std::scoped_lock lock(mutex_);
  return !token.empty() && judge(request, token, is_same_secret(token, settings.token));
}

bool Authenticator::has_session(const Request& request, const HttpSettings& settings) {
  if (settings.token.empty()) {
    return true;
  }
  const std::scoped_lock lock(mutex_);
  for (const std::string& session : unexpired_sessions_in(request, settings)) {
    const bool is_right = is_signed(session, settings);
    // Any other session may be signed with a guess at the token, and so counts as one.
    if (is_right && std::ranges::count(known_sessions_, session) > 0) {
      return true;
    }
    if (judge(request, session, is_right)) {
      remember(session);
      return true;
    }
  }
  return false;
}

Reply Authenticator::start_session(const Request& request, const HttpSettings& settings) {
  const std::string session = new_session(kSessionSeconds, settings);
  const std::string cookie = fmt::format(
      "{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_name(settings), session,
      kSessionSeconds, request.header("origin").starts_with("https:") ? "; Secure" : "");
  const std::scoped_lock lock(mutex_);
  remember(session);
  // Browsers send no cookies from a frame in another site, so there the page keeps the session.
  return {.body = settings.frame_ancestors.empty() ? "{}" : text_of({{"session", session}}),
          .headers = {{"Set-Cookie", cookie}}};
}

std::string Authenticator::pod_credential(const HttpSettings& settings) {
  const std::scoped_lock lock(mutex_);
  if (std::abs(std::time(nullptr) - pod_session_made_at_) > kPodSessionSeconds / 2 ||
      !is_signed(pod_session_, settings)) {
    pod_session_ = new_session(kPodSessionSeconds, settings);
    pod_session_made_at_ = std::time(nullptr);
    remember(pod_session_);
  }
  return "X-Session: " + pod_session_;
}

bool Authenticator::judge(const Request& request, std::string_view guess, bool is_right) {
  const auto now = TokenThrottle::Clock::now();
  if (const auto wait = throttle_.wait_for(request.client, now).count(); wait > 0) {
    throw Refusal(429, fmt::format("too many wrong tokens; try again in {} s", wait),
                  static_cast<int>(wait));
  }
  if (!is_right) {
    throttle_.note_wrong(request.client, guess, now);
    if (throttle_.wait_for(request.client, now).count() > 0) {
      spdlog::warn("http: {} has sent too many wrong tokens, and has to wait", request.client);
    }
  }
  return is_right;
}

void Authenticator::remember(const std::string& session) {
  known_sessions_.push_back(session);
  if (known_sessions_.size() > kMostKnownSessions) {
    known_sessions_.pop_front();
  }
}

}  // namespace facetrackd::web
