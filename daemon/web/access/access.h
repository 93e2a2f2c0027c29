// Who may ask.
#pragma once

#include <ctime>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "config/addresses.h"
#include "daemon/web/access/token_throttle.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

struct HttpSettings {
  ListenAddress address;
  std::string token;
  std::vector<std::string> allowed_hosts;    ///< in lower case
  std::vector<std::string> frame_ancestors;  ///< origins
  bool allows_editing = false;

  bool operator==(const HttpSettings&) const = default;
};

/// Throws Refusal for a request that another site's page may have caused: through a name that it
/// points at this host, or from its own origin.
void check_host_and_origin(const Request& request, const HttpSettings& settings);

/// Throws Refusal for a PUT or a DELETE that nobody may make: any, on a server without a token.
void check_writing(const Request& request, const HttpSettings& settings);

/// Checks tokens, and the sessions that the page gets for one. A session holds its time of expiry,
/// signed with the token, so it outlasts a restart and does not reveal the token. Thread-safe.
class Authenticator {
 public:
  // These two throw Refusal while the client has been wrong too often, even if it is right now.
  bool has_token(const Request& request, const HttpSettings& settings);
  bool has_session(const Request& request, const HttpSettings& settings);

  /// The reply to a request that has the token.
  Reply start_session(const Request& request, const HttpSettings& settings);

  /// A header's line with which this pod asks others. It is a session, so the token stays here, and
  /// a pod that has once seen it lets it through while others guess tokens from the same address.
  std::string pod_credential(const HttpSettings& settings);

 private:
  bool judge(const Request& request, std::string_view guess, bool is_right);
  void remember(const std::string& session);

  std::mutex mutex_;
  TokenThrottle throttle_;
  /// The latest good ones. Nobody can guess them, so they need not wait for a throttled address.
  std::deque<std::string> known_sessions_;
  std::string pod_session_;
  std::time_t pod_session_made_at_ = 0;
};

}  // namespace facetrackd::web
