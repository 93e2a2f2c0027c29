#include "daemon/http_client/http_transfers.h"

#include <curl/curl.h>

#include <cstdlib>
#include <stdexcept>

namespace facetrackd {
namespace {

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* transfer) try {
  static_cast<HttpTransfer*>(transfer)->bytes.append(bytes, size);
  return size;
} catch (const std::bad_alloc&) {
  return 0;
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

struct HttpTransfer::Handles {
  std::shared_ptr<void> multi;
  HeaderList headers;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy;
};

HttpTransfer::HttpTransfer(std::unique_ptr<Handles> handles) : handles_(std::move(handles)) {}

HttpTransfer::~HttpTransfer() {
  curl_multi_remove_handle(handles_->multi.get(), handles_->easy.get());
}

long HttpTransfer::status() const {
  long code = 0;
  curl_easy_getinfo(handles_->easy.get(), CURLINFO_RESPONSE_CODE, &code);
  return code;
}

std::string HttpTransfer::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(handles_->easy.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
             ? found->value
             : "";
}

HttpTransfers::HttpTransfers() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_.reset(curl_multi_init(), curl_multi_cleanup);
  if (started != CURLE_OK || !multi_) {
    throw std::runtime_error("libcurl does not start");
  }
}

std::unique_ptr<HttpTransfer> HttpTransfers::start(const HttpRequest& request) {
  HttpTransfer::Handles handles{
      multi_, header_list(request.headers), {curl_easy_init(), curl_easy_cleanup}};
  CURL* easy = handles.easy.get();
  if (easy == nullptr) {
    throw std::bad_alloc();
  }
  set_options(easy, request);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, handles.headers.get());
  auto transfer =
      std::make_unique<HttpTransfer>(std::make_unique<HttpTransfer::Handles>(std::move(handles)));
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer.get());
  curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer.get());
  if (curl_multi_add_handle(multi_.get(), easy) != CURLM_OK) {
    throw std::bad_alloc();
  }
  return transfer;
}

void HttpTransfers::advance(std::chrono::milliseconds longest_wait) {
  curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(longest_wait.count()), nullptr);
  int count = 0;
  if (const CURLMcode result = curl_multi_perform(multi_.get(), &count); result != CURLM_OK) {
    throw std::runtime_error(curl_multi_strerror(result));
  }
  while (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) {
    HttpTransfer* transfer = nullptr;
    curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &transfer);
    transfer->is_done = true;
    transfer->error = done->data.result == CURLE_OK ? "" : curl_easy_strerror(done->data.result);
  }
}

void HttpTransfers::wake() {
  curl_multi_wakeup(multi_.get());
}

}  // namespace facetrackd
