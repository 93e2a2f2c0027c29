#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "config/keys/keys.h"
#include "detection/image.h"

namespace facetrackd {
namespace {

constexpr auto kRestreamSchemes =
    std::to_array<std::string_view>({"rtsp://", "rtsps://", "rtmp://", "rtmps://", "srt://"});
/// FFmpeg cuts a longer one short.
constexpr std::size_t kLongestRestreamUrl = 1000;
constexpr int kLeastRestreamWidth = 16;

void read_restream_url(const Field& field, RestreamSettings& restream) {
  const std::string url(trimmed(field.text()));
  const auto is_its_scheme = [&](auto scheme) { return lower_case(url).starts_with(scheme); };
  if (std::ranges::none_of(kRestreamSchemes, is_its_scheme)) {
    throw ConfigError(fmt::format("expected a URL that starts with one of {}",
                                  fmt::join(kRestreamSchemes, ", ")));
  }
  if (url.size() > kLongestRestreamUrl) {
    throw ConfigError(fmt::format("longer than the limit of {} characters", kLongestRestreamUrl));
  }
  if (std::ranges::any_of(url, [](unsigned char letter) { return letter <= ' '; })) {
    throw ConfigError("a URL has no spaces or control characters; write a space as %20");
  }
  restream.server = parse_source(url);
}

void read_restream_username(const Field& field, RestreamSettings& restream) {
  const std::string& url = restream.server.location;
  if (!url.empty() && !url.starts_with("rtsp")) {
    throw ConfigError("applies only to RTSP; other servers take their login in the URL");
  }
  restream.server.username = field.text();
}

void read_restream_tls(const Field& field, RestreamSettings& restream) {
  const std::string& url = restream.server.location;
  if (!url.empty() && !url.starts_with("rtsps:") && !url.starts_with("rtmps:")) {
    throw ConfigError("applies only to a URL with one of rtsps, rtmps");
  }
  read_tls_keys(field, restream.server.tls);
}

constexpr Key<RestreamSettings> kRestreamKeys[] = {
    {"url", read_restream_url},
    {"username", read_restream_username},
    {"password", [](auto& f, auto& to) { to.server.password = f.text_or_empty(); }},
    {"password_file", [](auto& f, auto& to) { to.server.password = f.secret_in_file(); }},
    {"tls", read_restream_tls},
    {"max_width",
     [](auto& f, auto& to) { to.max_width = f.whole(kLeastRestreamWidth, kMaxImageSide); }},
};

}  // namespace

void read_restream(const Field& field, CameraDraft& camera) {
  RestreamSettings& restream = camera.restream.emplace();
  field.read(kRestreamKeys, restream);
  if (!field.find("url")) {
    field.report("needs a url, such as rtsp://relay.example:8554/door");
  } else if (!restream.server.location.empty()) {
    check_login(field, restream.server.location);
  }
  if (camera.has_source && !camera.source.is_live()) {
    field.report("needs a live camera; play a file with pace: true");
  }
}

}  // namespace facetrackd
