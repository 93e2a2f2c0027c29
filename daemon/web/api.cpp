#include "daemon/web/api.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <utility>

#include "base/embedded_files.h"
#include "daemon/web/metrics.h"
#include "daemon/web/routes/clip_reply.h"

namespace facetrackd {
EmbeddedFiles page_files();
}

namespace facetrackd::web {
namespace {

constexpr std::string_view kCameras = "/api/v1/cameras/";
constexpr std::string_view kShots = "/api/v1/shots/";
constexpr std::string_view kClips = "/api/v1/clips/";
constexpr std::string_view kSession = "/api/v1/session";
constexpr std::string_view kJpeg = ".jpg";
constexpr std::string_view kMp4 = ".mp4";
/// As the unit's WatchdogSec.
constexpr double kSecondsOfHanging = 30;

std::string type_of(std::string_view name) {
  const Fields types{{"html", "text/html; charset=utf-8"},
                     {"css", "text/css; charset=utf-8"},
                     {"js", "text/javascript; charset=utf-8"},
                     {"svg", "image/svg+xml"},
                     {"yaml", "application/yaml"}};
  return types.at(std::string(name.substr(name.rfind('.') + 1)));
}

/// They are the same for every daemon, and so no secret.
std::optional<Reply> page_file(std::string_view path) {
  const std::string_view name = path == "/" ? "index.html" : path.substr(path.find('/') + 1);
  const char* text = embedded_text(page_files(), name);
  return text != nullptr ? std::optional(Reply{.type = type_of(name), .body = text}) : std::nullopt;
}

Reply demand_for_token(const Request& request) {
  Reply reply = Refusal(401, "this needs the token, as Bearer or as a Basic password").reply();
  // Players wait to be asked for Basic. A browser would then cover our page with its own form.
  const bool is_from_page = request.path == "/" || request.headers.contains("x-requested-with");
  reply.headers["WWW-Authenticate"] = is_from_page ? "Bearer" : R"(Basic realm="facetrackd")";
  return reply;
}

bool is_writing(const Request& request) {
  return request.method == "PUT" || request.method == "DELETE";
}

Reply within_limit(ConcurrencyLimit& streams, Reply reply) {
  if (reply.stream) {
    reply.stream = [slot = streams.take(), stream = std::move(reply.stream)] { return stream(); };
  }
  return reply;
}

Reply health(const ServiceStatus& status) {
  if (status.longest_work > kSecondsOfHanging) {
    return {.status = 503, .body = R"({"status":"hung"})"};
  }
  return {.body = R"({"status":"ok"})"};
}

Reply readiness(const ServiceStatus& status) {
  if (status.cluster && !status.cluster->has_joined) {
    return {.status = 503, .body = R"({"status":"joining"})"};
  }
  return health(status);
}

Reply wrong_method(const std::string& allowed) {
  Reply reply = Refusal(405, "this method is not allowed here").reply();
  reply.headers["Allow"] = allowed;
  return reply;
}

}  // namespace

void Api::configure(const HttpSettings& settings, const OutputContext& context) {
  Setup next{settings, context.shots, context.clips, HistoryRoutes(context)};
  const std::scoped_lock lock(mutex_);
  std::swap(setup_, next);
}

Api::Setup Api::setup() const {
  const std::scoped_lock lock(mutex_);
  return setup_;
}

Reply Api::answer(const Request& request) {
  const HttpSettings settings = setup().http;
  check_host_and_origin(request, settings);
  const bool logs_in = request.path == kSession;
  const auto is_known = [&] {
    return authenticator_.has_session(request, settings) ||
           authenticator_.has_token(request, settings);
  };
  if (is_writing(request) && request.path.starts_with("/api/") && !logs_in) {
    check_writing(request, settings);
    return is_known() ? answer_authorised(request) : demand_for_token(request);
  }
  if (logs_in ? request.method != "POST" : request.method != "GET" && request.method != "HEAD") {
    return wrong_method(logs_in ? "POST" : "GET, HEAD");
  }
  if (request.path == "/healthz") {
    return health(status_());
  }
  if (request.path == "/readyz") {
    return readiness(status_());
  }
  if (logs_in) {  // a session cannot renew itself
    return authenticator_.has_token(request, settings)
               ? authenticator_.start_session(request, settings)
               : demand_for_token(request);
  }
  if (std::optional<Reply> file = page_file(request.path)) {
    if (request.path == "/" && !is_known()) {  // the page then asks for the token
      file->status = 401;
      file->headers = demand_for_token(request).headers;
    }
    file->headers.insert(content_security_policy(settings.frame_ancestors));
    return *std::move(file);
  }
  return is_known() ? answer_authorised(request) : demand_for_token(request);
}

Reply Api::answer_authorised(const Request& request) {
  if (cluster_ && request.path.starts_with(kPodRoutes)) {
    return within_limit(pod_streams_, answer_alone(cluster_->own_request(request), Asker::kPod));
  }
  std::optional<Reply> reply;
  if (cluster_ && request.method != "PUT") {
    const Setup now = setup();
    const auto credential = [this] { return authenticator_.pod_credential(setup().http); };
    reply = cluster_->answer(request, {now.http.address, credential, now.history.settings()});
  }
  return within_limit(streams_, reply ? *std::move(reply) : answer_alone(request, Asker::kUser));
}

Reply Api::answer_alone(const Request& request, Asker asker) {
  if (is_writing(request)) {
    return answer_writing(request, asker);
  }
  const std::string_view path = request.path;
  if (path == "/metrics") {
    return {.type = "text/plain; version=0.0.4", .body = metrics_text(status_())};
  }
  if (path == "/api/v1/cameras") {
    return {.body = status_json(status_())};
  }
  if (path == "/api/v1/setup") {
    return {.body = fmt::format(R"({{"edit":{}}})", setup().http.allows_editing)};
  }
  if (path == "/api/v1/events") {
    return events_.stream_for(request);
  }
  if (path == "/api/v1/event_lines" && asker == Asker::kPod) {
    return events_.lines_for(request);
  }
  if (path.starts_with(kCameras)) {
    return about_camera(path.substr(kCameras.size()), request);
  }
  if (path.starts_with(kShots) && path.ends_with(kJpeg)) {
    return shot(path.substr(kShots.size(), path.size() - kShots.size() - kJpeg.size()));
  }
  if (path.starts_with(kClips) && path.ends_with(kMp4)) {
    const std::string_view id =
        path.substr(kClips.size(), path.size() - kClips.size() - kMp4.size());
    return clip_reply(setup().clips.get(), *privacy_, id, request);
  }
  if (path.starts_with(HistoryRoutes::kPrefix)) {
    return setup().history.answer(request, asker);
  }
  throw Refusal(404, "there is no such route; /openapi.yaml lists them");
}

Reply Api::answer_writing(const Request& request, Asker asker) {
  if (request.method == "DELETE" && request.path.starts_with(HistoryRoutes::kTrack)) {
    return setup().history.answer(request, asker);
  }
  if (request.path.starts_with(kCameras)) {
    if (!setup().http.allows_editing) {
      throw Refusal(403, "cameras can be changed only with outputs.http.edit: true");
    }
    return camera_setup_.answer(std::string_view(request.path).substr(kCameras.size()), request);
  }
  return wrong_method("GET, HEAD");
}

Reply Api::about_camera(std::string_view path, const Request& request) {
  const std::string_view name = path.substr(0, path.find('/'));
  const std::string_view leaf = path.substr(name.size());
  const std::shared_ptr<const RunningCamera> camera = cameras_->find(name);
  if (!camera) {
    throw Refusal(404, "there is no such camera");
  }
  if (leaf == "/tracks") {
    return {.body = tracks_json(*camera)};
  }
  if (leaf == "/counts") {
    return {.body = counts_json(*camera)};
  }
  if (leaf == "/shapes") {
    return {.body = shapes_json(camera->settings)};
  }
  if (leaf == "/frame.jpg") {
    return views_.still(*camera, request);
  }
  if (leaf == "/live.mjpeg") {
    return views_.video(*camera, request);
  }
  throw Refusal(404, "a camera has /tracks, /counts, /shapes, /frame.jpg and /live.mjpeg");
}

Reply Api::shot(std::string_view id) const {
  const std::shared_ptr<const ShotStore> shots = setup().shots;
  const std::filesystem::path path = shots ? shots->path_of(id) : "";
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw Refusal(404, "there is no such shot, or no longer");
  }
  if (!privacy_->may_send_shot(path.parent_path().filename().native(), id)) {
    throw Refusal(403, "this camera's privacy does not allow this shot, or it has been removed");
  }
  return {.type = "image/jpeg", .body = {std::istreambuf_iterator<char>(file), {}}};
}

}  // namespace facetrackd::web
