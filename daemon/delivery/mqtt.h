#pragma once

#include <memory>
#include <string>

#include "daemon/delivery/courier.h"
#include "daemon/pipeline/camera_board.h"

namespace facetrackd {

/// Beside the events, it keeps the states of the board's cameras retained at the broker.
std::unique_ptr<Carrier> make_mqtt_carrier(const MqttSettings& settings,
                                           const std::string& instance,
                                           std::shared_ptr<const CameraBoard> board);

}  // namespace facetrackd
