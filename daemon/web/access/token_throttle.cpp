#include "daemon/web/access/token_throttle.h"

#include <algorithm>

#include "base/digest.h"

namespace facetrackd::web {

std::chrono::seconds TokenThrottle::wait_for(const std::string& client, Clock::time_point now) {
  const auto record = records_.find(key_for(client, now));
  if (record == records_.end()) {
    return {};
  }
  const auto wait = record->second.restored_at - now - (kFreeTries - 1) * kInterval;
  return std::max(std::chrono::ceil<std::chrono::seconds>(wait), std::chrono::seconds(0));
}

void TokenThrottle::note_wrong(const std::string& client, std::string_view guess,
                               Clock::time_point now) {
  Record& record = records_[key_for(client, now)];
  std::string digest = sha256_hex(guess);
  if (std::ranges::count(record.guesses, digest) > 0) {
    return;
  }
  record.restored_at = std::max(record.restored_at, now) + kInterval;
  record.guesses.push_back(std::move(digest));
  if (record.guesses.size() > kFreeTries) {
    record.guesses.pop_front();
  }
}

std::string TokenThrottle::key_for(const std::string& client, Clock::time_point now) {
  const auto has_room = [&] { return records_.size() < kMostCounted || records_.contains(client); };
  if (!has_room()) {
    std::erase_if(records_, [&](const auto& record) { return record.second.restored_at <= now; });
  }
  return has_room() ? client : "others";
}

}  // namespace facetrackd::web
