#include "daemon/http_client/http_client.h"

#include <curl/curl.h>

#include <cstdlib>
#include <exception>

namespace facetrackd {
namespace {

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

struct Reception {
  long status() const {
    long code = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  CURL* easy;
  const HttpClient::Receiver& receive;
  std::exception_ptr error;
};

std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* address) {
  auto& reception = *static_cast<Reception*>(address);
  try {
    reception.receive(reception.status(), {bytes, size});
    return size;
  } catch (const std::exception&) {
    reception.error = std::current_exception();
    return 0;
  }
}

std::string hosts_without_proxy() {
  const char* listed = std::getenv("no_proxy");
  listed = listed != nullptr ? listed : std::getenv("NO_PROXY");
  const std::string hosts = listed != nullptr ? listed : "";
  return hosts == "*" ? hosts : "localhost,127.0.0.0/8,::1," + hosts;
}

HeaderList header_list(const std::vector<std::string>& lines) {
  // The empty one keeps libcurl from waiting for a 100 Continue.
  HeaderList headers(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const std::string& line : lines) {
    if (!headers || curl_slist_append(headers.get(), line.c_str()) == nullptr) {
      throw std::bad_alloc();
    }
  }
  return headers;
}

void set_options(CURL* easy, const HttpRequest& request) {
  const auto set = [easy](CURLoption option, auto value) { curl_easy_setopt(easy, option, value); };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
  if (request.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
    set(CURLOPT_POSTFIELDS, request.body->data());
  }
  set(CURLOPT_USERAGENT, "facetrackd/" FACETRACKD_VERSION);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  if (const long seconds = request.longest_silence.count(); seconds > 0) {
    set(CURLOPT_CONNECTTIMEOUT, seconds);
    set(CURLOPT_LOW_SPEED_TIME, seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  }
  set(CURLOPT_NOPROXY, request.is_within_cluster ? "*" : hosts_without_proxy().c_str());
  if (request.is_within_cluster) {
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  }
  if (!request.ca_file.empty()) {
    set(CURLOPT_CAINFO, request.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
}

}  // namespace

struct HttpClient::Handles {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{nullptr, curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{nullptr, curl_easy_cleanup};
};

HttpClient::HttpClient() : handles_(std::make_unique<Handles>()) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  handles_->multi.reset(curl_multi_init());
  handles_->easy.reset(curl_easy_init());
  if (started != CURLE_OK || !handles_->multi || !handles_->easy) {
    throw std::runtime_error("libcurl does not start");
  }
}

HttpClient::~HttpClient() = default;

long HttpClient::send(const HttpRequest& request, const Receiver& receive,
                      const std::stop_token& stop) {
  CURLM* multi = handles_->multi.get();
  CURL* easy = handles_->easy.get();
  const HeaderList headers = header_list(request.headers);
  Reception reception{easy, receive};
  curl_easy_reset(easy);
  set_options(easy, request);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &reception);

  const auto remove = [multi](CURL* added) { curl_multi_remove_handle(multi, added); };
  curl_multi_add_handle(multi, easy);
  const std::unique_ptr<CURL, decltype(remove)> transfer(easy, remove);
  const std::stop_callback wake(stop, [multi] { curl_multi_wakeup(multi); });
  for (int running = 0;
       !stop.stop_requested() && curl_multi_perform(multi, &running) == CURLM_OK && running > 0;) {
    curl_multi_poll(multi, nullptr, 0, 1000, nullptr);
  }
  int more = 0;
  const CURLMsg* done = curl_multi_info_read(multi, &more);
  if (reception.error) {
    std::rethrow_exception(reception.error);
  }
  if (done == nullptr || done->data.result != CURLE_OK) {
    throw HttpError(curl_easy_strerror(done != nullptr ? done->data.result : CURLE_FAILED_INIT));
  }
  return reception.status();
}

}  // namespace facetrackd
