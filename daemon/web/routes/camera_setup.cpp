#include "daemon/web/routes/camera_setup.h"

#include <future>

#include "base/json.h"

namespace facetrackd::web {
namespace {

/// From `true`, or from `{"enabled": true}`.
bool is_switched_on(const std::string& body) {
  constexpr std::size_t kLongest = 256;
  const Json json = Json::parse(body.size() <= kLongest ? body : "", nullptr, false);
  const Json flag = json.contains("enabled") && json.size() == 1 ? json["enabled"] : json;
  if (!flag.is_boolean()) {
    throw Refusal(400, "the body is true or false");
  }
  return flag.get<bool>();
}

CameraEdit edit_asked_for(std::string_view path, const Request& request) {
  using Kind = CameraEdit::Kind;
  constexpr std::string_view kSwitch = "/enabled";
  if (request.method == "DELETE") {
    return {Kind::kRemove, std::string(path)};
  }
  if (!path.ends_with(kSwitch)) {
    return {Kind::kSave, std::string(path), request.body};
  }
  path.remove_suffix(kSwitch.size());
  return {is_switched_on(request.body) ? Kind::kEnable : Kind::kDisable, std::string(path)};
}

int status_of(EditResult::Outcome outcome) {
  switch (outcome) {
    case EditResult::Outcome::kChanged:
      return 200;
    case EditResult::Outcome::kAdded:
      return 201;
    case EditResult::Outcome::kInvalid:
      return 400;
    case EditResult::Outcome::kUnknownCamera:
      return 404;
    case EditResult::Outcome::kNotEditable:
      return 409;
    case EditResult::Outcome::kFailed:
      break;
  }
  return 500;
}

Json corners_json(const std::vector<Place>& corners) {
  Json json = Json::array();
  for (const Place& corner : corners) {
    json.push_back({corner.x, corner.y});
  }
  return json;
}

}  // namespace

Reply CameraSetup::answer(std::string_view path, const Request& request) {
  const std::shared_ptr<void> slot = edits_.take();
  const auto promise = std::make_shared<std::promise<EditResult>>();
  std::future<EditResult> future = promise->get_future();
  edit_(edit_asked_for(path, request),
        [promise](const EditResult& result) { promise->set_value(result); });
  while (future.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    if (!request.is_connected()) {
      throw Refusal(503, "the connection has ended");
    }
  }
  const EditResult result = future.get();
  if (!result.problem.empty()) {
    throw Refusal(status_of(result.outcome), result.problem);
  }
  return {.status = status_of(result.outcome), .body = "{}"};
}

std::string shapes_json(const CameraSettings& camera) {
  Json json{{"zones", Json::object()}, {"lines", Json::object()}, {"masks", Json::object()}};
  for (const Zone& zone : camera.zones) {
    json["zones"][zone.name] = {{"points", corners_json(zone.area.corners)},
                                {"min_dwell", zone.min_dwell}};
  }
  for (const CountingLine& line : camera.lines) {
    json["lines"][line.name] = corners_json({line.from, line.to});
  }
  for (std::size_t index = 0; index < camera.mask_names.size(); ++index) {
    json["masks"][camera.mask_names[index]] = corners_json(camera.tracker.masks[index].corners);
  }
  return text_of(json);
}

}  // namespace facetrackd::web
