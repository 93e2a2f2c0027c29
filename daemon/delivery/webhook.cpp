#include "daemon/delivery/webhook.h"

#include <curl/curl.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <functional>
#include <utility>

#include "daemon/outputs/digest.h"
#include "daemon/outputs/loss_counter.h"

namespace facetrackd {
namespace {

/// These fault the event itself, which would then hold up all others for as long as it is kept.
constexpr std::array kRefusalsOfContent{400L, 413L, 415L, 422L};
constexpr int kRefusalsToGiveUp = 3;

struct Outcome {
  long status = 0;
  std::string trouble;  ///< without the URL; empty for a success
};

/// Posts to one URL, over a connection that it keeps.
class Poster {
 public:
  explicit Poster(const WebhookSettings& settings) : settings_(settings) {
    if (!multi_ || !easy_) {
      throw std::runtime_error("libcurl does not start");
    }
    const curl_write_callback discard = [](char*, std::size_t, std::size_t size, void*) {
      return size;
    };
    set(CURLOPT_URL, settings.url.c_str());
    set(CURLOPT_USERAGENT, "facetrackd/" FACETRACKD_VERSION);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(1000 * settings.timeout));
    set(CURLOPT_WRITEFUNCTION, discard);
    set(CURLOPT_NOSIGNAL, 1L);
    if (!settings.ca_file.empty()) {
      set(CURLOPT_CAINFO, settings.ca_file.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
  }

  /// Calls `meanwhile` at least once a second.
  Outcome post(const std::string& body, const std::stop_token& stop,
               const std::function<void()>& meanwhile) {
    const Headers headers = headers_for(body);
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_POSTFIELDS, body.c_str());
    const auto remove = [&](CURL* easy) { curl_multi_remove_handle(multi_.get(), easy); };
    curl_multi_add_handle(multi_.get(), easy_.get());
    const std::unique_ptr<CURL, decltype(remove)> transfer(easy_.get(), remove);
    const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi_.get()); });
    for (int running = 0; !stop.stop_requested() &&
                          curl_multi_perform(multi_.get(), &running) == CURLM_OK && running > 0;) {
      meanwhile();
      curl_multi_poll(multi_.get(), nullptr, 0, 1000, nullptr);
    }
    int more = 0;
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &more);
    if (done == nullptr || done->data.result != CURLE_OK) {
      return {0, curl_easy_strerror(done != nullptr ? done->data.result : CURLE_FAILED_INIT)};
    }
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    return {status, status / 100 == 2 ? "" : fmt::format("the receiver answers {}", status)};
  }

 private:
  using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  Headers headers_for(const std::string& body) const {
    const std::string time = std::to_string(std::time(nullptr));
    // The empty one keeps libcurl from waiting for leave to send a large body.
    std::vector<std::string> lines{"Content-Type: application/json",
                                   "Expect:", "X-Facetrackd-Timestamp: " + time};
    if (!settings_.secret.empty()) {
      lines.push_back("X-Facetrackd-Signature: sha256=" +
                      hmac_sha256_hex(settings_.secret, time + '.' + body));
    }
    if (!settings_.token.empty()) {
      lines.push_back("Authorization: Bearer " + settings_.token);
    }
    Headers headers(curl_slist_append(nullptr, "Accept: */*"), curl_slist_free_all);
    for (const std::string& line : lines) {
      if (!headers || curl_slist_append(headers.get(), line.c_str()) == nullptr) {
        throw std::bad_alloc();
      }
    }
    return headers;
  }

  const WebhookSettings& settings_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(),
                                                               curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

class WebhookCarrier final : public Carrier {
 public:
  explicit WebhookCarrier(WebhookSettings settings) : settings_(std::move(settings)) {}

  std::optional<std::string> body_for(const Message& message) override {
    if (!settings_.filter.lets_through(message.type, message.camera)) {
      return std::nullopt;
    }
    if (!settings_.attaches_jpeg || !message.shot) {
      return message.json;
    }
    const std::string_view unclosed(message.json.data(), message.json.size() - 1);
    return fmt::format(R"({},"jpeg":"{}"}})", unclosed, to_base64(message.shot->jpeg));
  }

  void carry(Spool& spool, Trouble& trouble, const std::stop_token& stop) override {
    Poster poster(settings_);
    BackOff back_off;
    while (!stop.stop_requested()) {
      spool.tend();
      const std::optional<Spool::Letter> letter = spool.next_after(0);
      if (!letter) {
        spool.await_letter(std::chrono::seconds(1), stop);
        continue;
      }
      const Outcome outcome = poster.post(letter->body, stop, [&] { spool.tend(); });
      if (outcome.trouble.empty()) {
        spool.confirm(letter->number);
        trouble.set("");
        back_off = {};
      } else if (is_hopeless(letter->number, outcome.status)) {
        spool.give_up(letter->number);
        back_off = {};
      } else if (!stop.stop_requested()) {
        trouble.set(outcome.trouble);
        back_off.pause(spool, stop);
      }
    }
  }

 private:
  bool is_hopeless(std::uint64_t letter, long status) {
    if (std::ranges::count(kRefusalsOfContent, status) == 0) {
      return false;
    }
    refusals_ = std::exchange(refused_letter_, letter) == letter ? refusals_ + 1 : 1;
    given_up_.add(refusals_ == kRefusalsToGiveUp ? 1 : 0);
    if (const std::size_t count = given_up_.take_report(); count > 0) {
      spdlog::warn("webhook {}: gave up on {} events, to which the receiver answers {}",
                   settings_.name, count, status);
    }
    return refusals_ >= kRefusalsToGiveUp;
  }

  const WebhookSettings settings_;
  std::uint64_t refused_letter_ = 0;
  int refusals_ = 0;
  LossCounter given_up_{std::chrono::minutes(1)};
};

}  // namespace

std::unique_ptr<Carrier> make_webhook_carrier(const WebhookSettings& settings) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) {
    throw std::runtime_error(curl_easy_strerror(started));
  }
  return std::make_unique<WebhookCarrier>(settings);
}

}  // namespace facetrackd
