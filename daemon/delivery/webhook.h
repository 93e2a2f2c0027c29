#pragma once

#include <memory>

#include "config/output_settings.h"
#include "daemon/delivery/courier.h"

namespace facetrackd {

std::unique_ptr<Carrier> make_webhook_carrier(const WebhookSettings& settings);

}  // namespace facetrackd
