// The set-up and the loop of a video decoder, for every reader of a Demuxer.
#pragma once

#include <functional>

#include "daemon/video/libav.h"
#include "daemon/video/sources/inputs/demuxer.h"

namespace facetrackd {

/// Throws the SourceError for one of FFmpeg's error codes.
[[noreturn]] void refuse_codec(const Demuxer& input, int code);

/// For the input's video, and not yet open. Throws SourceError.
libav::Owned<AVCodecContext> make_decoder(const Demuxer& input, const AVCodec* codec);

/// What a reader does in its own way while it decodes.
struct DecodingSteps {
  std::function<int(AVFrame&)> receive;  ///< as avcodec_receive_frame
  std::function<void()> feed;            ///< sends the next packet, or the end
  std::function<bool()> is_draining;     ///< whether the end has been sent
  std::function<void()> note_damage;
};

/// Feeds a decoder until it gives a frame, past any damaged data. False at the end.
bool decode_next(const DecodingSteps& steps, AVFrame& frame);

}  // namespace facetrackd
