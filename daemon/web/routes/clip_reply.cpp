#include "daemon/web/routes/clip_reply.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"

namespace facetrackd::web {
namespace {

struct ByteRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

/// Nothing unless the header is one well-formed range. HTTP lets a server ignore any other.
std::optional<ByteRange> range_in(std::string_view header, std::int64_t size) {
  constexpr std::string_view kUnit = "bytes=";
  const std::size_t dash = header.find('-');
  if (!header.starts_with(kUnit) || dash == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view from = header.substr(kUnit.size(), dash - kUnit.size());
  const std::string_view to = header.substr(dash + 1);
  const auto first = number_within<std::int64_t>(from, 0, INT64_MAX);
  const auto last = number_within<std::int64_t>(to, first.value_or(0), INT64_MAX);
  if (from.empty() && last) {  // so many bytes of the end
    return ByteRange{size - std::min(size, *last), size - 1};
  }
  if (first && (last || to.empty())) {
    return ByteRange{*first, std::min(last.value_or(size), size - 1)};
  }
  return std::nullopt;
}

}  // namespace

Reply clip_reply(const ClipStore* store, const PrivacyPolicy& privacy, std::string_view id,
                 const Request& request) {
  const std::optional<ClipName> name = ClipName::from_id(id);
  const auto file = std::make_shared<const Descriptor>(
      store != nullptr && name ? open(store->path_of(*name).c_str(), O_RDONLY | O_CLOEXEC) : -1);
  struct stat status{};
  if (!name || !*file || fstat(file->get(), &status) != 0) {
    throw Refusal(404, "there is no such clip, or no longer");
  }
  if (!privacy.may_send_clips(name->camera)) {
    throw Refusal(403, "this camera's privacy allows no clips, or it has been removed");
  }
  Reply reply{.type = "video/mp4",
              .headers = {{"Accept-Ranges", "bytes"}},
              .file = {file, 0, status.st_size}};
  if (const std::optional<ByteRange> range = range_in(request.header("range"), status.st_size)) {
    if (range->first > range->last) {
      reply = Refusal(416, "that range is outside the clip").reply();
      reply.headers["Content-Range"] = fmt::format("bytes */{}", status.st_size);
      return reply;
    }
    reply.status = 206;
    reply.file = {file, range->first, range->last - range->first + 1};
    reply.headers["Content-Range"] =
        fmt::format("bytes {}-{}/{}", range->first, range->last, status.st_size);
  }
  return reply;
}

}  // namespace facetrackd::web
