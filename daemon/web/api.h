#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "daemon/outputs/output_plan.h"
#include "daemon/web/access.h"
#include "daemon/web/camera_setup.h"
#include "daemon/web/event_stream.h"
#include "daemon/web/history_routes.h"
#include "daemon/web/views.h"

namespace facetrackd::web {

/// The routes that docs/openapi.yaml describes. Thread-safe.
class Api {
 public:
  explicit Api(const OutputContext& context)
      : cameras_(context.cameras),
        privacy_(context.privacy),
        status_(context.status),
        views_(cameras_, privacy_),
        camera_setup_(context.edit_camera) {}

  /// Takes the stores of the context too, since a reload may have changed them.
  void configure(const HttpSettings& settings, const OutputContext& context);

  EventStream& events() { return events_; }

  /// Throws Refusal.
  Reply answer(const Request& request);

 private:
  struct Setup {
    HttpSettings http;
    std::shared_ptr<const ShotStore> shots;
    std::shared_ptr<const ClipStore> clips;
    HistoryRoutes history;
  };

  Setup setup() const;
  Reply answer_authorised(const Request& request);
  /// A PUT or a DELETE that has the token, and comes from no other origin.
  Reply answer_writing(const Request& request);
  Reply health() const;
  Reply readiness() const;
  Reply about_camera(std::string_view path, const Request& request);
  Reply shot(std::string_view id) const;
  Reply within_stream_limit(Reply reply);

  const std::shared_ptr<const RunningCameras> cameras_;
  const std::shared_ptr<const PrivacyPolicy> privacy_;
  const std::function<ServiceStatus()> status_;
  Authenticator authenticator_;
  EventStream events_;
  Views views_;
  CameraSetup camera_setup_;
  ConcurrencyLimit streams_{64, "streams"};
  mutable std::mutex mutex_;
  Setup setup_;
};

}  // namespace facetrackd::web
