#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "daemon/outputs/output_plan.h"
#include "daemon/web/access/access.h"
#include "daemon/web/cluster/cluster_routes.h"
#include "daemon/web/routes/camera_setup.h"
#include "daemon/web/routes/event_stream.h"
#include "daemon/web/routes/history_routes.h"
#include "daemon/web/routes/views.h"

namespace facetrackd::web {

/// The routes that docs/openapi.yaml describes. Thread-safe.
class Api {
 public:
  explicit Api(const OutputContext& context)
      : cameras_(context.cameras),
        privacy_(context.privacy),
        status_(context.status),
        views_(cameras_, privacy_),
        camera_setup_(context.edit_camera),
        cluster_(context.cluster ? std::make_unique<ClusterRoutes>(context) : nullptr) {}

  /// Takes the stores of the context too, since a reload may have changed them.
  void configure(const HttpSettings& settings, const OutputContext& context);

  EventStream& events() { return events_; }
  unsigned most_clients() const { return cluster_ ? 128 + 2 * kMostPodStreams : 128; }

  /// Throws Refusal.
  Reply answer(const Request& request);

 private:
  /// Each event stream anywhere in a cluster takes one in every pod.
  static constexpr int kMostPodStreams = 256;

  struct Setup {
    HttpSettings http;
    std::shared_ptr<const ShotStore> shots;
    std::shared_ptr<const ClipStore> clips;
    HistoryRoutes history;
  };

  Setup setup() const;
  /// It has the token. A PUT or a DELETE also comes from no other origin.
  Reply answer_authorised(const Request& request);
  /// For this host or pod alone.
  Reply answer_alone(const Request& request, Asker asker);
  Reply answer_writing(const Request& request, Asker asker);
  Reply about_camera(std::string_view path, const Request& request);
  Reply shot(std::string_view id) const;

  const std::shared_ptr<const RunningCameras> cameras_;
  const std::shared_ptr<const PrivacyPolicy> privacy_;
  const std::function<ServiceStatus()> status_;
  Authenticator authenticator_;
  EventStream events_;
  Views views_;
  CameraSetup camera_setup_;
  const std::unique_ptr<ClusterRoutes> cluster_;  ///< null on a single host
  ConcurrencyLimit streams_{64, "streams"};
  ConcurrencyLimit pod_streams_{kMostPodStreams, "streams for other pods"};
  mutable std::mutex mutex_;
  Setup setup_;
};

}  // namespace facetrackd::web
