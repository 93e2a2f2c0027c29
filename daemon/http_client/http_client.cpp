#include "daemon/http_client/http_client.h"

#include <utility>

namespace facetrackd {

long HttpClient::send(const HttpRequest& request, const Receiver& receive,
                      const std::stop_token& stop) {
  const std::unique_ptr<HttpTransfer> transfer = transfers_.start(request);
  const std::stop_callback wake(stop, [this] { transfers_.wake(); });
  while (!transfer->is_done && !stop.stop_requested()) {
    transfers_.advance(std::chrono::seconds(1));
    if (!transfer->bytes.empty()) {
      receive(transfer->status(), std::exchange(transfer->bytes, {}));
    }
  }
  if (!transfer->is_done || !transfer->error.empty()) {
    throw HttpError(transfer->is_done ? transfer->error : "the request was stopped");
  }
  return transfer->status();
}

}  // namespace facetrackd
