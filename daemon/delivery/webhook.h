#pragma once

#include <memory>

#include "config/output_settings.h"
#include "daemon/delivery/courier.h"
#include "daemon/pipeline/camera_board.h"

namespace facetrackd {

std::unique_ptr<Carrier> make_webhook_carrier(const WebhookSettings& settings,
                                              std::shared_ptr<const CameraBoard> board);

}  // namespace facetrackd
