#include "daemon/web/cluster/cluster_routes.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/web/cluster/merged_events.h"
#include "daemon/web/cluster/merged_history.h"
#include "daemon/web/cluster/pod_list.h"
#include "daemon/web/cluster/relay.h"

namespace facetrackd::web {
namespace {

constexpr std::string_view kApiRoutes = "/api/v1/";

/// Empty unless the route is one of a camera that is configured.
std::string camera_in(std::string_view route, const ClusterState& state) {
  constexpr std::string_view kPrefix = "cameras/";
  const std::string_view rest = route.starts_with(kPrefix) ? route.substr(kPrefix.size()) : "";
  const std::string name(rest.substr(0, rest.find('/')));
  return state.is_configured(name) ? name : "";
}

}  // namespace

std::optional<Reply> ClusterRoutes::answer(const Request& request, const Setup& setup) try {
  if (!request.path.starts_with(kApiRoutes)) {
    return std::nullopt;
  }
  const std::string route = request.path.substr(kApiRoutes.size());
  const std::shared_ptr<const ClusterState> state = view_->now();
  if (state->pods.empty() && route != "cameras" && route != "setup") {
    // Its own part would pass for the whole.
    throw Refusal(503, "this pod has not joined the cluster yet, and so does not know the others",
                  1);
  }
  const auto peers = std::make_shared<Peers>(pods(setup), setup.credential, request.is_connected);
  if (request.method == "DELETE") {
    return setup.history && route.starts_with("history/tracks/")
               ? std::optional(delete_everywhere(peers, route))
               : std::nullopt;
  }
  if (route == "pods") {
    return Reply{.body = pod_list_json(peers->pods())};
  }
  if (route == "cameras") {
    return Reply{.body = merged_status_.json(*peers, status_)};
  }
  if (route == "events") {
    return merged_events_reply(peers, [this, setup] { return pods(setup); }, request);
  }
  if (route == "history/counts" && setup.history) {
    return merged_counts_reply(peers, *state->cameras, request);
  }
  if (route == "history/tracks" && setup.history) {
    return merged_tracks_reply(peers, request);
  }
  if ((route.starts_with("shots/") && route.ends_with(".jpg")) ||
      (route.starts_with("clips/") && route.ends_with(".mp4"))) {
    return stored_picture(peers, route, request);
  }
  const std::string camera = camera_in(route, *state);
  if (camera.empty() || cameras_->find(camera)) {
    return std::nullopt;
  }
  const ClusterPod* owner = state->owner_of(camera);
  if (owner == nullptr) {
    throw Refusal(503, "no pod runs this camera");
  }
  return ask_owner(peers, owner->name, privacy_, camera, route, request);
} catch (const std::invalid_argument& error) {
  throw Refusal(400, error.what());
}

Request ClusterRoutes::own_request(const Request& request) const {
  const std::shared_ptr<const ClusterState> state = view_->now();
  const std::string prefix = fmt::format("{}{}/", kPodRoutes, state->pod);
  if (!request.path.starts_with(prefix)) {
    throw Refusal(421, fmt::format("this is the pod {}", state->pod));
  }
  const std::string route = request.path.substr(prefix.size());
  if (const std::string camera = camera_in(route, *state); !camera.empty()) {
    if (!cameras_->find(camera)) {
      throw Refusal(503, "this camera is moving to another pod", 1);
    }
    check_same_privacy(*privacy_, camera, request);
  }
  Request own = request;
  own.path = fmt::format("{}{}", kApiRoutes, route);
  return own;
}

/// This pod is always one of them, since its history is there even while it is no member. A former
/// pod is left out once all its records are past their `max_age`.
std::vector<ClusterPod> ClusterRoutes::pods(const Setup& setup) const {
  const std::shared_ptr<const ClusterState> state = view_->now();
  std::vector<ClusterPod> pods = state->pods;
  const std::chrono::duration<double> max_age(setup.history ? setup.history->max_age : 0);
  std::erase_if(pods, [&](const ClusterPod& pod) {
    return pod.name == state->pod || (pod.left_at && max_age.count() > 0 &&
                                      std::chrono::system_clock::now() - *pod.left_at > max_age);
  });
  pods.push_back({state->pod, local_address(setup.address)});
  std::ranges::sort(pods, {}, &ClusterPod::name);
  return pods;
}

Reply ClusterRoutes::stored_picture(const std::shared_ptr<Peers>& peers, const std::string& route,
                                    const Request& request) const {
  const bool is_shot = route.starts_with("shots/");
  const std::size_t start = route.find('/') + 1;
  const std::string id = route.substr(start, route.rfind('.') - start);
  const std::string camera =
      is_shot ? ShotStore::camera_of(id) : ClipName::from_id(id).value_or(ClipName()).camera;
  if (camera.empty()) {
    throw Refusal(404, "no shot or clip has such an id");
  }
  // The pod that has it asks its own policy too.
  if (is_shot ? !privacy_->may_send_shot(camera, id) : !privacy_->may_send_clips(camera)) {
    throw Refusal(403, "this camera's privacy does not allow it, or the camera has been removed");
  }
  const std::shared_ptr<const ClusterState> state = view_->now();
  const ClusterPod* owner = state->owner_of(camera);
  const bool is_told = request.parameters.contains("pod") || owner == nullptr;
  return find_stored(peers, is_told ? request.parameter("pod") : owner->name, route, request);
}

}  // namespace facetrackd::web
