#include "daemon/outputs/history/reading/calendar.h"

#include <cstdlib>
#include <ctime>
#include <stdexcept>

#include "base/text.h"

namespace facetrackd::history {
namespace {

using Instant = cctz::time_point<std::chrono::milliseconds>;

Instant instant_of(Millis time) {
  return Instant(std::chrono::milliseconds(time));
}

Millis millis_of(Instant instant) {
  return instant.time_since_epoch().count();
}

/// cctz would open any path.
bool is_zone_name(const std::string& text) {
  return text.size() <= kMaxNameLength && !text.starts_with('/') &&
         lower_case(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789/_+-") ==
             std::string::npos;
}

/// cctz takes any TZ that names no file for UTC.
cctz::time_zone host_zone() {
  cctz::time_zone zone = cctz::local_time_zone();
  const char* variable = std::getenv("TZ");
  const std::string text = variable != nullptr ? variable : "";
  if (zone != cctz::utc_time_zone() || text.empty() || text == "UTC" || text.starts_with(":/") ||
      text == ":UTC") {
    return zone;
  }
  // A fixed offset in POSIX's form, such as EST5 or <+03>-3, which the C library reads.
  const std::size_t offset =
      text.find_first_of("0123456789", text.starts_with('<') ? text.find('>') : 0);
  const bool is_fixed = offset >= 3 && offset < text.find('/') &&
                        text.find_first_not_of("0123456789:", offset) == std::string::npos;
  const std::time_t any_time = 0;
  if (std::tm local{}; is_fixed && localtime_r(&any_time, &local) != nullptr) {
    return cctz::fixed_time_zone(std::chrono::seconds(local.tm_gmtoff));
  }
  throw std::invalid_argument(
      "timezone is needed, since the variable TZ is no zone that this host knows; expected a name "
      "such as Europe/Berlin or UTC");
}

cctz::civil_day first_day_of(Period period, cctz::civil_day day) {
  return period == Period::kWeekly ? cctz::prev_weekday(day + 1, cctz::weekday::monday) : day;
}

}  // namespace

Millis time_now() {
  return millis_of(std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()));
}

std::string utc_text(Millis time) {
  return cctz::format("%Y-%m-%dT%H:%M:%E3SZ", instant_of(time), cctz::utc_time_zone());
}

Calendar::Calendar(const std::string& zone) {
  if (zone.empty()) {
    zone_ = host_zone();
  } else if (!is_zone_name(zone) || !cctz::load_time_zone(zone, &zone_)) {
    throw std::invalid_argument(
        "timezone is no zone that this host knows; expected a name such as Europe/Berlin or UTC");
  }
}

std::optional<Millis> Calendar::parse(std::string text) const {
  constexpr std::size_t kYearLength = 4;
  constexpr std::size_t kDateLength = 10;
  if (text.size() < kDateLength || text[kYearLength] != '-') {
    return std::nullopt;
  }
  if (text.size() > kDateLength && text[kDateLength] == ' ') {
    text[kDateLength] = 'T';
  }
  for (const char* format : {"%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M%Ez",
                             "%Y-%m-%dT%H:%M", "%Y-%m-%d"}) {
    if (Instant instant; cctz::parse(format, text, zone_, &instant)) {
      // Midnight of 1970 is before the epoch in the zones to the east.
      const Millis time = millis_of(instant);
      return time > -24 * kHour && time < kEndOfTime ? std::optional(std::max<Millis>(time, 0))
                                                     : std::nullopt;
    }
  }
  return std::nullopt;
}

std::string Calendar::text(Millis time) const {
  return cctz::format("%Y-%m-%dT%H:%M:%S%Ez", instant_of(time), zone_);
}

Millis Calendar::start_of(Period period, Millis time) const {
  const cctz::civil_second local = cctz::convert(instant_of(time), zone_);
  if (period == Period::kHourly) {  // not by its name, which two hours share when clocks go back
    return time - time % kSecond - (local - cctz::civil_second(cctz::civil_hour(local))) * kSecond;
  }
  return millis_of(cctz::convert(first_day_of(period, cctz::civil_day(local)), zone_));
}

Millis Calendar::start_of_next(Period period, Millis time) const {
  if (period == Period::kHourly) {
    return start_of(period, time) + kHour;
  }
  const int days = period == Period::kWeekly ? 7 : 1;
  cctz::civil_day day =
      first_day_of(period, cctz::civil_day(cctz::convert(instant_of(time), zone_)));
  Millis next = time;
  while (next <= time) {  // clocks may go back across midnight
    day += days;
    next = millis_of(cctz::convert(day, zone_));
  }
  return next;
}

}  // namespace facetrackd::history
