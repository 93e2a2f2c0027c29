#include "daemon/web/cluster/pod_list.h"

#include <fmt/format.h>

#include "base/json.h"

namespace facetrackd::web {

std::string local_address(const ListenAddress& listen) {
  const Fields loopback{{"0.0.0.0", "127.0.0.1"}, {"::", "::1"}};
  return host_and_port(loopback.contains(listen.host) ? loopback.at(listen.host) : listen.host,
                       listen.port);
}

std::string pod_list_json(const std::vector<ClusterPod>& pods) {
  Json list = Json::array();
  for (const auto& [name, address, left_at] : pods) {
    list.push_back({{"name", name},
                    {"address", address},
                    {"left_at", left_at ? Json(left_at->time_since_epoch().count()) : Json()}});
  }
  return text_of({{"pods", list}});
}

std::shared_ptr<Peers> peers_of_daemon(const ListenAddress& listen, const std::string& token) {
  const std::string address = local_address(listen);
  const Credential credential = [token] { return "Authorization: Bearer " + token; };
  HttpTransfers transfers;
  const auto transfer = transfers.start({.url = fmt::format("http://{}/api/v1/pods", address),
                                         .headers = {credential()},
                                         .timeout = 3 * kQuickAnswer,
                                         .is_within_cluster = true});
  while (!transfer->is_done) {
    transfers.advance(kQuickAnswer);
  }
  if (!transfer->error.empty() || transfer->status() != 200) {
    throw std::runtime_error(
        fmt::format("the daemon at {} does not name the cluster's pods: {}", address,
                    transfer->error.empty() ? error_in(*transfer)
                                            : transfer->error + "; run this inside a running pod"));
  }
  std::vector<ClusterPod> pods;
  for (const Json json = Json::parse(transfer->bytes); const Json& pod : json.at("pods")) {
    pods.push_back({pod.at("name"), pod.at("address")});
    if (const Json& left_at = pod.at("left_at"); !left_at.is_null()) {
      pods.back().left_at.emplace(std::chrono::seconds(left_at.get<std::int64_t>()));
    }
  }
  return std::make_shared<Peers>(pods, credential, [] { return true; });
}

}  // namespace facetrackd::web
