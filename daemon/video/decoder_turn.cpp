#include "daemon/video/decoder_turn.h"

#include <utility>

#include "daemon/video/libav.h"

namespace facetrackd {

void DecoderTurn::govern(AVCodecContext& decoder) {
  decoder.opaque = this;
  // libavcodec opens the hardware's decoder just after it has asked this.
  decoder.get_format = [](AVCodecContext* asking, const AVPixelFormat* offered) {
    static_cast<DecoderTurn*>(asking->opaque)->take();
    return avcodec_default_get_format(asking, offered);
  };
}

void DecoderTurn::take() {
  static std::mutex mutex;
  if (!lock_) {
    const Clock::time_point asked = Clock::now();
    lock_ = std::unique_lock(mutex);
    waited_ = Clock::now() - asked;
  }
}

DecoderTurn::Clock::duration DecoderTurn::end() {
  lock_ = {};
  return std::exchange(waited_, {});
}

}  // namespace facetrackd
