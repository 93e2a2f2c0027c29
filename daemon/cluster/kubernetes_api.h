#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "daemon/http_client/http_client.h"

namespace facetrackd::cluster {

/// How a pod reaches its API server.
struct ApiAccess {
  std::string server;                     ///< `host:port`
  std::filesystem::path service_account;  ///< the folder with `token` and `ca.crt`
  std::string name_space;
};

/// From the variables and files that Kubernetes gives to a pod. Throws std::runtime_error.
ApiAccess access_in_pod(const std::filesystem::path& service_account);

/// One kind of object in the pod's namespace. For one thread. Methods throw std::runtime_error.
class KubernetesApi {
 public:
  using Object = nlohmann::json;

  /// `group` is as `api/v1`, and `kind` as `configmaps`. Requests end at the `stop`.
  KubernetesApi(const ApiAccess& access, std::string_view group, std::string_view kind,
                std::stop_token stop);

  Object list(std::string_view label);
  /// Nothing if there is none.
  std::optional<Object> get(const std::string& name);

  // These give nothing if another writer came first, as told by the object's name or metadata.
  std::optional<Object> create(const Object& object);
  std::optional<Object> replace(const Object& object);
  /// `preconditions` may name a `uid` or a `resourceVersion`.
  std::optional<Object> remove(const std::string& name, const Object& preconditions);

  /// Tells of each change after the list's version, for some minutes. An `object` is as it is now,
  /// or as it was before it was deleted. Throws if all is silent for some seconds.
  void watch(std::string_view label, const std::string& version,
             const std::function<void(const Object& object, bool is_deleted)>& tell);

  /// Of each request but a watch.
  void set_timeout(std::chrono::milliseconds timeout) { timeout_ = timeout; }

 private:
  std::optional<Object> call(const std::string& method, const std::string& suffix,
                             const Object* body = nullptr);
  long send(HttpRequest request, const HttpClient::Receiver& receive);

  const std::filesystem::path service_account_;
  const std::string url_;
  const std::stop_token stop_;
  std::chrono::milliseconds timeout_ = std::chrono::seconds(4);
  HttpClient client_;
};

}  // namespace facetrackd::cluster
