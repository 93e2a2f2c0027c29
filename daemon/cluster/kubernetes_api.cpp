#include "daemon/cluster/kubernetes_api.h"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "config/addresses.h"
#include "config/load.h"
#include "config/named_files.h"

namespace facetrackd::cluster {
namespace {

using Object = KubernetesApi::Object;

constexpr long kNotFound = 404;
constexpr long kConflict = 409;
constexpr std::size_t kMostBytes = std::size_t{16} << 20;
constexpr int kSecondsOfWatch = 300;
/// A watch has the pod's own renewals at least.
constexpr std::chrono::seconds kLongestSilence(5);

void append(std::string& text, std::string_view bytes) {
  if (text.size() + bytes.size() > kMostBytes) {
    throw std::runtime_error(fmt::format("the API server's answer passes {} bytes", kMostBytes));
  }
  text += bytes;
}

[[noreturn]] void raise_refusal(long status, const std::string& body) {
  const Object answer = Object::parse(body, nullptr, false);
  throw std::runtime_error(
      fmt::format("the API server answers {}: {}", status,
                  answer.is_object() ? answer.value("message", "no cause") : "no cause"));
}

std::string only_line_of(const std::filesystem::path& file) try {
  return read_secret_file(file.native(), {});
} catch (const ConfigError& error) {
  throw std::runtime_error(
      fmt::format("the service account's {}: {}", file.filename().string(), error.what()));
}

}  // namespace

ApiAccess access_in_pod(const std::filesystem::path& service_account) {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  const std::optional<int> number = number_within(port != nullptr ? port : "", 1, kMaxPort);
  if (host == nullptr || !number) {
    throw std::runtime_error(
        "cluster.kubernetes works only in a pod: KUBERNETES_SERVICE_HOST and "
        "KUBERNETES_SERVICE_PORT do not name an API server");
  }
  return {host_and_port(host, *number), service_account,
          only_line_of(service_account / "namespace")};
}

KubernetesApi::KubernetesApi(const ApiAccess& access, std::string_view group, std::string_view kind,
                             std::stop_token stop)
    : service_account_(access.service_account),
      url_(fmt::format("https://{}/{}/namespaces/{}/{}", access.server, group, access.name_space,
                       kind)),
      stop_(std::move(stop)) {}

Object KubernetesApi::list(std::string_view label) {
  return call("GET", fmt::format("?labelSelector={}", label)).value_or(Object());
}

std::optional<Object> KubernetesApi::get(const std::string& name) {
  return call("GET", '/' + name);
}

std::optional<Object> KubernetesApi::create(const Object& object) {
  return call("POST", "", &object);
}

std::optional<Object> KubernetesApi::replace(const Object& object) {
  return call("PUT", '/' + object.at("metadata").at("name").get<std::string>(), &object);
}

std::optional<Object> KubernetesApi::remove(const std::string& name, const Object& preconditions) {
  const Object options{{"preconditions", preconditions}};
  return call("DELETE", '/' + name, &options);
}

void KubernetesApi::watch(std::string_view label, const std::string& version,
                          const std::function<void(const Object&, bool)>& tell) {
  std::string unread;
  const auto receive = [&](long status, std::string_view bytes) {
    append(unread, bytes);
    for (std::size_t end = 0; status / 100 == 2 && (end = unread.find('\n')) != std::string::npos;
         unread.erase(0, end + 1)) {
      const Object event = Object::parse(std::string_view(unread).substr(0, end));
      const Object& object = event.at("object");
      if (event.at("type") == "ERROR") {
        raise_refusal(object.value("code", 0), object.dump());
      }
      tell(object, event.at("type") == "DELETED");
    }
  };
  const std::string url =
      fmt::format("{}?watch=1&labelSelector={}&resourceVersion={}&timeoutSeconds={}", url_, label,
                  version, kSecondsOfWatch);
  if (const long status = send({.url = url, .longest_silence = kLongestSilence}, receive);
      status / 100 != 2) {
    raise_refusal(status, unread);
  }
}

std::optional<Object> KubernetesApi::call(const std::string& method, const std::string& suffix,
                                          const Object* body) {
  const std::string text = body != nullptr ? body->dump() : "";
  HttpRequest request{.method = method, .url = url_ + suffix, .timeout = timeout_};
  if (body != nullptr) {
    request.headers = {"Content-Type: application/json"};
    request.body = text;
  }
  std::string answer;
  const long status =
      send(std::move(request), [&](long, std::string_view bytes) { append(answer, bytes); });
  if (status == kConflict || (status == kNotFound && suffix.starts_with('/'))) {
    return std::nullopt;
  }
  if (status / 100 != 2) {
    raise_refusal(status, answer);
  }
  return Object::parse(answer);
}

long KubernetesApi::send(HttpRequest request, const HttpClient::Receiver& receive) try {
  // Read each time, since the kubelet replaces it before it expires.
  request.headers.push_back("Authorization: Bearer " + only_line_of(service_account_ / "token"));
  request.ca_file = service_account_ / "ca.crt";
  request.is_within_cluster = true;
  return client_.send(request, receive, stop_);
} catch (const HttpError& error) {
  throw std::runtime_error(fmt::format("the API server cannot be reached: {}", error.what()));
}

}  // namespace facetrackd::cluster
