// The tracks in the history. Functions throw std::runtime_error if the file fails.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "daemon/outputs/history/reading/question.h"

namespace facetrackd::history {

struct StoredTrack {
  struct Crossing {
    std::string line;
    std::string direction;
  };

  struct Picture {
    std::string id;
    double quality = 0;
  };

  std::string uid;
  std::string camera;
  Millis started = 0;
  Millis latest = 0;  ///< of its events
  std::optional<Millis> duration;
  bool is_static = false;
  bool is_in_view = false;
  std::string file;
  std::vector<std::string> zones;  ///< each once
  std::vector<Crossing> crossings;
  std::vector<Picture> shots;  ///< the best first
  std::int64_t row = 0;
};

/// A track's start and its row, by which pages are ordered.
using TrackPosition = std::pair<Millis, std::int64_t>;

/// As a page's `next`.
std::string text_of_position(const TrackPosition& position);
/// Throws std::invalid_argument.
TrackPosition track_position_in(const std::string& text);

struct TrackQuestion : Question {
  std::string zone;
  std::string after;  ///< the `next` of the page before
  int limit = 0;
};

struct TrackPage {
  std::vector<StoredTrack> tracks;  ///< the newest first
  std::string next;                 ///< empty on the last page
};

/// Throws std::invalid_argument for a bad question.
TrackPage find_tracks(const std::filesystem::path& file, const TrackQuestion& question);

/// False if there is no such track. `before` may throw to keep it. What it added to counts stays.
bool delete_track(const std::filesystem::path& file, const std::string& uid,
                  const std::function<void(const StoredTrack&)>& before);

}  // namespace facetrackd::history
