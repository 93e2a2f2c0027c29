#include "daemon/service/pod_driver.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace facetrackd {
namespace {

constexpr std::chrono::seconds kLookInterval(1);

cluster::Offer offer_of(const ServiceSettings& settings) {
  const ClusterSettings own = settings.cluster.value_or(ClusterSettings());
  cluster::Offer offer{.capacity = cluster::load_of(own.capacity)};
  for (const CameraSettings& camera : settings.cameras) {
    offer.cameras[camera.name] = camera.enabled ? cluster::load_of(camera.weight) : 0;
  }
  for (const OutputPlan& plan : settings.outputs.plans) {
    if (const std::optional<ListenAddress>& address = plan.listens_on) {
      offer.address =
          host_and_port(own.address.empty() ? address->host : own.address, address->port);
    }
  }
  return offer;
}

cluster::Member member_for(const ServiceSettings& settings, std::shared_ptr<ClusterView> view) {
  const ClusterSettings own = settings.cluster.value_or(ClusterSettings());
  return {cluster::access_in_pod(own.service_account), own.name, own.pod, offer_of(settings),
          std::move(view)};
}

}  // namespace

PodDriver::PodDriver(Service& service, const ServiceSettings& settings, ConfigWatch config)
    : service_(service),
      member_(member_for(settings, service.cluster_view())),
      config_(std::move(config)),
      include_folder_(settings.include_folder) {
  config_.add_include_folder(include_folder_);
}

void PodDriver::note_settings(const ServiceSettings& settings) {
  member_.set_offer(offer_of(settings));
  const std::scoped_lock lock(mutex_);
  include_folder_ = settings.include_folder;
}

void PodDriver::poll(Reloader& reloader) {
  if (const auto share = member_.share();
      share != requested_ && !is_share_waiting_.exchange(true)) {
    requested_ = share;
    reloader.run([this] { apply_share(); });
  }
  if (const auto now = std::chrono::steady_clock::now(); now >= next_look_) {
    next_look_ = now + kLookInterval;
    const std::scoped_lock lock(mutex_);
    if (config_.has_changed(include_folder_)) {
      reloader.request([](const ReloadResult&) {});
    }
  }
}

void PodDriver::apply_share() {
  is_share_waiting_ = false;
  const std::shared_ptr<const cluster::Share> share = member_.share();
  try {
    if (const std::string summary = service_.run_share(share->cameras); !summary.empty()) {
      spdlog::info("cluster: this pod's {}", summary);
    }
    member_.confirm(*share);
  } catch (const std::exception&) {
    // A pod that stops gives its cameras to others. One that ran on would leave them blind.
    service_.pipeline().fail(std::current_exception());
  }
}

void PodDriver::leave() {
  while (!service_.pipeline().wait_for(kLookInterval)) {
  }
  member_.leave();
}

}  // namespace facetrackd
