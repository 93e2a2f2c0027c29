#include "daemon/web/http_output.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "daemon/web/api.h"
#include "daemon/web/server/server.h"

namespace facetrackd::web {
namespace {

constexpr std::size_t kShortestToken = 8;

void read_allowed_hosts(const Field& field, HttpSettings& http) {
  http.allowed_hosts = field.items([](const Field& item) { return parse_host(item.text()); });
}

/// Only what Content-Security-Policy can name, which excludes IPv6 addresses.
std::string ancestor_in(const Field& item) {
  const std::string text = lower_case(trimmed(item.text()));
  std::string origin = text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
  const bool has_scheme = origin.starts_with("http://") || origin.starts_with("https://");
  std::string_view host = has_scheme ? std::string_view(origin).substr(origin.find(':') + 3) : "";
  host.remove_prefix(host.starts_with("*.") ? 2 : 0);
  if (const std::size_t colon = host.find(':');
      colon != std::string_view::npos && number_within(host.substr(colon + 1), 1, kMaxPort)) {
    host = host.substr(0, colon);
  }
  if (host.empty() ||
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string_view::npos) {
    throw ConfigError(
        "expected a scheme, a host and perhaps a port, without a path, such as "
        "\"http://homeassistant.local:8123\"");
  }
  return origin;
}

void read_frame_ancestors(const Field& field, HttpSettings& http) {
  constexpr std::size_t kMost = 32;
  if (field.list_size() > kMost) {
    throw ConfigError(fmt::format("more than the limit of {} origins", kMost));
  }
  http.frame_ancestors = field.items(ancestor_in);
}

constexpr Key<HttpSettings> kHttpKeys[] = {
    {"listen", [](auto& f, auto& to) { to.address = parse_listen_address(f.text()); }},
    {"token", [](auto& f, auto& to) { to.token = as_token(f.text()); }},
    {"token_file", [](auto& f, auto& to) { to.token = as_token(f.secret_in_file()); }},
    {"allowed_hosts", read_allowed_hosts},
    {"frame_ancestors", read_frame_ancestors},
    {"edit", [](auto& f, auto& to) { to.allows_editing = f.flag(); }},
};

/// The server at one address. The Api, with its latest events, moves on to the next address.
class HttpOutput final : public Output {
 public:
  HttpOutput(const HttpSettings& settings, const HttpOutput* predecessor,
             const OutputContext& context)
      : settings_(settings),
        api_(predecessor != nullptr ? predecessor->api_ : std::make_shared<Api>(context)),
        server_(settings.address, predecessor != nullptr ? &predecessor->server_ : nullptr,
                api_->most_clients(), std::bind_front(&Api::answer, api_)) {}

  const ListenAddress& address() const { return settings_.address; }

  void start(const HttpSettings& settings, const OutputContext& context) {
    api_->configure(settings, context);
    if (std::exchange(settings_, settings) != settings) {
      server_.disconnect_all();  // so that no stream outlives its token
    }
    if (!server_.is_serving()) {
      server_.serve();
      spdlog::info("the page is at http://{}/", host_and_port(address().host, address().port));
    }
  }

  void accept(const Event& event) override { api_->events().add(event); }
  std::optional<OutputHealth> health() const override { return std::nullopt; }
  void stop(Output* /*successor*/) override { server_.stop(); }

 private:
  HttpSettings settings_;
  const std::shared_ptr<Api> api_;
  Server server_;
};

OpenedOutput open_http(const HttpSettings& settings, const OutputContext& context) {
  auto output = std::dynamic_pointer_cast<HttpOutput>(context.running);
  if (!output || output->address() != settings.address) {
    output = std::make_shared<HttpOutput>(settings, output.get(), context);
  }
  OutputContext stores = context;
  stores.running = nullptr;  // or this would keep its predecessor alive
  return {output, [=] { output->start(settings, stores); }};
}

}  // namespace

void read_http(const Field& field, OutputsDraft& draft) {
  HttpSettings http;
  field.read(kHttpKeys, http);
  const std::optional<Field> token = field.check_secret("token");
  if (token && !http.token.empty() && http.token.size() < kShortestToken) {
    token->report(fmt::format("a token has at least {} characters", kShortestToken));
  }
  if (!token && !is_loopback(http.address.host)) {
    field.report("other hosts can reach this address, so it needs a token or a token_file");
  }
  if (http.allows_editing && !token) {
    field.report("with edit: true it needs a token or a token_file");
  }
  if (const std::optional<ClusterSettings>& cluster = draft.daemon.cluster) {
    if (http.allows_editing) {
      field.report("a cluster's cameras come from its ConfigMaps, so edit must be false");
    }
    if (cluster->address.empty() && (http.address.host == "0.0.0.0" || http.address.host == "::")) {
      field.report("other pods cannot tell where this listens; set cluster.kubernetes.address");
    }
  } else if (http.allows_editing && draft.daemon.include_folder.empty()) {
    field.report("with edit: true the file needs include, the folder for the page's cameras");
  }
  draft.allows_editing = http.allows_editing;
  draft.http_token = http.token;
  draft.plans.push_back(
      {.name = "http", .open = std::bind_front(open_http, http), .listens_on = http.address});
}

}  // namespace facetrackd::web
