#include "daemon/web/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <limits>

namespace facetrackd::web {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using Labels = std::vector<ClientMetric::Label>;

class MetricList {
 public:
  /// A name that ends in _total is a counter's, and any other a gauge's.
  template <typename Number>
  void add(std::string_view name, std::string_view help, const Labels& labels, Number value) {
    const bool counts = name.ends_with("_total");
    ClientMetric& metric =
        new_metric(name, help, counts ? MetricType::Counter : MetricType::Gauge, labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }

  ClientMetric& new_metric(std::string_view name, std::string_view help, MetricType type,
                           const Labels& labels) {
    const std::string full_name = "facetrackd_" + std::string(name);
    auto family = std::ranges::find(families_, full_name, &prometheus::MetricFamily::name);
    if (family == families_.end()) {
      family = families_.insert(family, {full_name, std::string(help), type, {}});
    }
    ClientMetric& metric = family->metric.emplace_back();
    metric.label = labels;
    return metric;
  }

  std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

void add_latencies(MetricList& metrics, const Labels& camera, const CameraHealth& health) {
  ClientMetric::Histogram& histogram =
      metrics
          .new_metric("frame_latency_seconds", "From a frame's arrival to its tracks.",
                      MetricType::Histogram, camera)
          .histogram;
  histogram.sample_sum = health.latency_sum;
  for (std::size_t index = 0; index < health.latencies.size(); ++index) {
    histogram.sample_count += health.latencies[index];
    histogram.bucket.push_back(
        {histogram.sample_count, index < kLatencyBounds.size()
                                     ? kLatencyBounds[index]
                                     : std::numeric_limits<double>::infinity()});
  }
}

void add_counts(MetricList& metrics, const ClientMetric::Label& camera, const Counts& counts) {
  metrics.add("faces", "Tracks that live and are not static.", {camera}, counts.present);
  for (const ZoneCount& zone : counts.zones) {
    const Labels labels{camera, {"zone", zone.zone.name}};
    metrics.add("zone_faces", "Faces in the zone.", labels, zone.inside());
    metrics.add("zone_entries_total", "Faces that entered the zone.", labels, zone.entered);
    metrics.add("zone_exits_total", "Faces that left the zone.", labels, zone.left);
    metrics.add("zone_dwell_seconds_total", "How long those that left stayed.", labels, zone.dwell);
  }
  for (const auto& [line, in, out] : counts.lines) {
    for (const auto& [direction, count] : {std::pair("in", in), std::pair("out", out)}) {
      metrics.add("line_crossings_total", "Faces that crossed the line.",
                  {camera, {"line", line.name}, {"direction", direction}}, count);
    }
  }
}

void add_camera(MetricList& metrics, const RunningCamera& camera) {
  const CameraHealth health = camera.monitor->health();
  const ClientMetric::Label name{"camera", camera.settings.name};
  metrics.add("camera_online", "Whether the camera is connected.", {name},
              health.state == CameraState::kOnline);
  metrics.add("camera_enabled", "Whether the camera is switched on.", {name},
              camera.settings.enabled);
  if (!health.cause.empty() && camera.settings.enabled) {
    metrics.add("camera_trouble", "Present while something is wrong with the camera.",
                {name, {"cause", health.cause}}, 1);
  }
  if (camera.settings.epoch > 0) {
    metrics.add("camera_epoch", "The epoch under which this pod owns the camera.", {name},
                camera.settings.epoch);
  }
  metrics.add("frames_total", "Frames that were tracked.", {name}, health.frames);
  metrics.add("frames_dropped_total", "Frames that were dropped.", {name}, health.dropped);
  metrics.add("scans_total", "Frames that were scanned for faces.", {name}, health.scans);
  metrics.add("scanned_pictures_total",
              "The share of the picture that each scan covered, added up.", {name},
              health.scanned_pictures);
  metrics.add("tracks_total", "Tracks that started.", {name}, health.tracks);
  add_latencies(metrics, {name}, health);
  add_counts(metrics, name, camera.counter->counts());
}

void add_cluster(MetricList& metrics, const ClusterState& cluster) {
  metrics.add("cluster_connected", "Whether this pod has joined, and reaches the API server.", {},
              cluster.has_joined && cluster.trouble.empty());
  metrics.add("cluster_pods", "Pods that share the cameras.", {}, cluster.live_pods());
  metrics.add("cluster_cameras", "Enabled cameras of the cluster.", {}, cluster.enabled_cameras);
  metrics.add("cluster_cameras_unowned", "Those of them that no pod runs.", {},
              cluster.unowned_cameras);
  metrics.add("cluster_weight", "The weight of all enabled cameras.", {}, cluster.weight);
  metrics.add("cluster_capacity", "The weight that all pods can take.", {}, cluster.capacity);
  metrics.add("pod_weight", "The weight of this pod's cameras.", {}, cluster.own_weight);
  metrics.add("pod_capacity", "The weight that this pod can take.", {}, cluster.own_capacity);
}

}  // namespace

std::string metrics_text(const ServiceStatus& status) {
  MetricList metrics;
  metrics.add("info", "The daemon's version and back end.",
              {{"version", FACETRACKD_VERSION}, {"backend", status.backend}}, 1);
  metrics.add("uptime_seconds", "Time since the daemon started.", {}, status.uptime);
  metrics.add("reload_refused", "Whether the last reload was refused.", {},
              !status.refusal.empty());
  if (status.cluster) {
    add_cluster(metrics, *status.cluster);
  }
  for (const auto& camera : status.cameras) {
    add_camera(metrics, *camera);
  }
  for (const OutputHealth& output : status.outputs) {
    const Labels labels{{"output", output.name}};
    metrics.add("output_failing", "Whether the output fails.", labels, !output.trouble.empty());
    metrics.add("output_waiting", "Events or shots in its queue.", labels, output.waiting);
    metrics.add("output_lost_total", "Events or shots that it lost.", labels, output.lost);
    metrics.add("output_damaged_total", "Damaged records and cursors in its spool.", labels,
                output.damaged);
  }
  return metrics.text();
}

}  // namespace facetrackd::web
