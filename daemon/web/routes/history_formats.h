// The history's questions and answers in HTTP, for one host and for a cluster. Functions throw
// Refusal, and std::invalid_argument for a bad question. A heavy header, for sources only.
#pragma once

#include "base/json.h"
#include "config/settings.h"
#include "daemon/outputs/history/reading/count_source.h"
#include "daemon/outputs/history/reading/stored_tracks.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

history::Question question_in(const Request& request);
history::TrackQuestion track_question_in(const Request& request);

Reply counts_reply(std::shared_ptr<history::CountSource> source,
                   std::span<const CameraSettings> cameras, const Request& request);

struct TrackJsonPage {
  Json tracks;
  std::string next;  ///< empty on the last page
};

/// `next_page` gives one page after another.
Reply tracks_reply(const std::function<TrackJsonPage()>& next_page, const Request& request);

inline Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace facetrackd::web
