// Asking the pods of a cluster.
#pragma once

#include <chrono>
#include <list>

#include "daemon/http_client/http_transfers.h"
#include "daemon/status/cluster_view.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

/// With a pod's name and one of the API's routes after it, that pod answers for itself alone. Pods
/// ask each other only there, so no request goes round in a loop.
inline constexpr std::string_view kPodRoutes = "/api/v1/pods/";

/// For a pod to give what it has at hand.
inline constexpr std::chrono::seconds kQuickAnswer{3};

/// The pods that an answer lacks, each with the cause.
using MissingPods = std::map<std::string, std::string>;

/// The list that replies have as `missing_pods`.
std::string missing_pods_json(const MissingPods& missing);
/// Adds that to a reply whose body is a JSON object.
Reply with_missing_pods(Reply reply, const MissingPods& missing);

struct PodRequest {
  std::string route;  ///< below /api/v1/
  Fields parameters;
  std::string method = "GET";
  Fields headers;
  std::chrono::seconds time_limit = kQuickAnswer;
  bool is_stream = false;  ///< then a success counts from its first bytes, and has no time limit
};

struct PodAnswer {
  std::string pod;
  std::unique_ptr<HttpTransfer> transfer;
};

/// What an answer that is no success says.
std::string error_in(const HttpTransfer& transfer);

/// Gives the header's line that admits a request. A stream can outlast one, so each request asks.
using Credential = std::function<std::string()>;

/// Asks pods in parallel, and notes those that do not answer. For one thread.
class Peers {
 public:
  /// Once `is_wanted` says no, whatever waits throws Refusal.
  Peers(std::vector<ClusterPod> pods, Credential credential, std::function<bool()> is_wanted);

  const std::vector<ClusterPod>& pods() const { return pods_; }
  void set_pods(std::vector<ClusterPod> pods) { pods_ = std::move(pods); }

  /// The live pods that have not failed yet.
  std::vector<std::string> answering() const;
  const MissingPods& missing() const { return missing_; }
  /// Counts the former pods as missing, if they may hold something from then on.
  void miss_former_pods(std::optional<std::int64_t> since_milliseconds);
  /// It may be asked again.
  void forget_failure(const std::string& pod) { missing_.erase(pod); }
  void note_failure(const std::string& pod, std::string cause);

  void start(const std::string& pod, const PodRequest& request);
  /// The next answer to come. Nothing once all that were started have answered or failed.
  std::optional<PodAnswer> next();
  /// The same, but nothing too if none has come yet. It does not wait.
  std::optional<PodAnswer> take_arrived();
  void abandon_others() { pending_.clear(); }
  /// Receives for a moment, also the streams that have been handed out.
  void wait();

  using Reader = std::function<void(const std::string& pod, const std::string& body)>;
  /// Reads all that were started. A pod fails by any status but 200, or if `read` throws.
  void read_answers(const Reader& read);
  /// Starts it for all `answering()`, and reads the answers.
  void ask_all(const PodRequest& request, const Reader& read);

 private:
  struct Pending {
    PodAnswer answer;
    bool is_stream = false;
    std::chrono::seconds time_limit;
    std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  };

  std::vector<ClusterPod> pods_;
  const Credential credential_;
  const std::function<bool()> is_wanted_;
  HttpTransfers transfers_;
  std::list<Pending> pending_;
  MissingPods missing_;
};

}  // namespace facetrackd::web
