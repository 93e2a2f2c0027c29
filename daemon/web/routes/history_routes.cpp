#include "daemon/web/routes/history_routes.h"

#include <fmt/format.h>

#include "daemon/outputs/history/reading/stored_counts.h"
#include "daemon/web/cluster/merged_counts.h"
#include "daemon/web/routes/history_formats.h"

namespace facetrackd::web {
namespace {

using history::StoredTrack;

std::chrono::system_clock::time_point time_point_of(history::Millis time) {
  return std::chrono::system_clock::time_point(std::chrono::milliseconds(time));
}

/// Writes tracks with those of their pictures that are still there, and may be shown.
struct TrackWriter {
  Json json(const StoredTrack& track) const {
    Json json{
        {"track_uid", track.uid},
        {"camera", track.camera},
        {"started", history::utc_text(track.started)},
        {"duration",
         track.duration ? Json(static_cast<double>(*track.duration) / history::kSecond) : Json()},
        {"static", track.is_static},
        {"zones", track.zones},
        {"lines", Json::array()},
        {"shot", nullptr},
        {"quality", nullptr},
        {"clip", nullptr},
        {"file", or_null(track.file)}};
    for (const auto& [line, direction] : track.crossings) {
      json["lines"].push_back({{"line", line}, {"direction", direction}});
    }
    const auto shot = std::ranges::find_if(track.shots, [&](const StoredTrack::Picture& picture) {
      std::error_code absent;
      return shots && std::filesystem::exists(shots->path_of(picture.id), absent);
    });
    if (shot != track.shots.end() && privacy->may_send_shot(track.camera, shot->id)) {
      json["shot"] = fmt::format("/api/v1/shots/{}.jpg", shot->id);
      json["quality"] = shot->quality;
    }
    if (const auto clip = clips ? clips->find(track.camera, time_point_of(track.started),
                                              time_point_of(track.latest))
                                : std::nullopt) {
      json["clip"] = fmt::format("/api/v1/clips/{}.mp4", clip->id);
      json["clip_offset"] = to_thousandths(clip->offset);
    }
    return json;
  }

  std::shared_ptr<const PrivacyPolicy> privacy;
  std::shared_ptr<const ShotStore> shots;
  std::shared_ptr<const ClipStore> clips;
};

}  // namespace

Reply HistoryRoutes::answer(const Request& request, Asker asker) const {
  if (!history_) {
    throw Refusal(404, "there is no history; outputs.history turns it on");
  }
  const std::string leaf = request.path.substr(kPrefix.size());
  try {
    if (request.method == "DELETE") {
      return delete_track(history_->file, request.path.substr(kTrack.size()));
    }
    if (leaf == "counts") {
      return counts(history_->file, request);
    }
    if (leaf == "tracks" || (leaf == "positioned_tracks" && asker == Asker::kPod)) {
      return tracks(history_->file, request, leaf != "tracks");
    }
    if ((leaf == "outline" || leaf == "tally") && asker == Asker::kPod) {
      history::StoredCounts stored(history_->file, request.parameter("camera"));
      return leaf == "outline" ? outline_reply(stored) : tally_reply(stored, request);
    }
  } catch (const std::invalid_argument& error) {
    throw Refusal(400, error.what());
  } catch (const Refusal&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw Refusal(503, fmt::format("the history fails: {}", error.what()));
  }
  throw Refusal(404, "the history has /counts and /tracks");
}

Reply HistoryRoutes::counts(const std::filesystem::path& file, const Request& request) const {
  std::vector<CameraSettings> cameras;
  for (const auto& camera : cameras_->all()) {
    cameras.push_back(camera->settings);
  }
  return counts_reply(std::make_shared<history::StoredCounts>(file, request.parameter("camera")),
                      cameras, request);
}

Reply HistoryRoutes::tracks(const std::filesystem::path& file, const Request& request,
                            bool has_positions) const {
  const auto next_page = [file, has_positions, question = track_question_in(request),
                          writer = TrackWriter{privacy_, shots_, clips_}]() mutable {
    const history::TrackPage page = history::find_tracks(file, question);
    question.after = page.next;
    Json tracks = Json::array();
    for (const StoredTrack& track : page.tracks) {
      tracks.push_back(writer.json(track));
      if (has_positions) {
        tracks.back()["position"] = history::text_of_position({track.started, track.row});
      }
    }
    return TrackJsonPage{tracks, page.next};
  };
  return tracks_reply(next_page, request);
}

Reply HistoryRoutes::delete_track(const std::filesystem::path& file, const std::string& uid) const {
  // The pictures go first, so that the request can be repeated if one cannot be deleted.
  const auto delete_pictures = [&](const StoredTrack& track) {
    if (track.is_in_view) {
      throw Refusal(409, "this track is still in view; delete it once it has ended");
    }
    for (const StoredTrack::Picture& shot : track.shots) {
      if (const std::filesystem::path path = shots_ ? shots_->path_of(shot.id) : "";
          !path.empty()) {
        std::filesystem::remove(path);
      }
    }
    if (clips_) {
      clips_->erase(track.camera, time_point_of(track.started), time_point_of(track.latest));
    }
  };
  if (!history::delete_track(file, uid, delete_pictures)) {
    throw Refusal(404, "there is no such track, or no longer");
  }
  return {.body = text_of({{"deleted", uid}})};
}

}  // namespace facetrackd::web
