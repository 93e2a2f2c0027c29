#pragma once

#include "daemon/outputs/output_plan.h"
#include "daemon/web/server/http.h"

namespace facetrackd::web {

/// The routes below /api/v1/history, for a request that is authorised. They throw Refusal.
class HistoryRoutes {
 public:
  static constexpr std::string_view kPrefix = "/api/v1/history/";
  /// With a uid after it, the only route that takes DELETE.
  static constexpr std::string_view kTrack = "/api/v1/history/tracks/";

  HistoryRoutes() = default;
  explicit HistoryRoutes(const OutputContext& context)
      : history_(context.history),
        cameras_(context.cameras),
        privacy_(context.privacy),
        shots_(context.shots),
        clips_(context.clips) {}

  const std::optional<HistorySettings>& settings() const { return history_; }
  Reply answer(const Request& request, Asker asker) const;

 private:
  Reply counts(const std::filesystem::path& file, const Request& request) const;
  Reply tracks(const std::filesystem::path& file, const Request& request, bool has_positions) const;
  Reply delete_track(const std::filesystem::path& file, const std::string& uid) const;

  std::optional<HistorySettings> history_;
  std::shared_ptr<const RunningCameras> cameras_;
  std::shared_ptr<const PrivacyPolicy> privacy_;
  std::shared_ptr<const ShotStore> shots_;  ///< may be null, as may the next
  std::shared_ptr<ClipStore> clips_;
};

}  // namespace facetrackd::web
