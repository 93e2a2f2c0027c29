#include "daemon/video/sources/decoding.h"

#include <fmt/format.h>

namespace facetrackd {

void refuse_codec(const Demuxer& input, int code) {
  throw SourceError(
      SourceFault::kBadData, input.name(),
      fmt::format("cannot decode {}: {}", avcodec_get_name(input.video().codecpar->codec_id),
                  libav::error_text(code)));
}

libav::Owned<AVCodecContext> make_decoder(const Demuxer& input, const AVCodec* codec) {
  const AVCodecParameters& parameters = *input.video().codecpar;
  libav::Owned<AVCodecContext> decoder = libav::own(avcodec_alloc_context3(codec));
  if (const int code = avcodec_parameters_to_context(decoder.get(), &parameters); code < 0) {
    refuse_codec(input, code);
  }
  decoder->pkt_timebase = input.video().time_base;
  decoder->max_pixels = libav::kMaxDecodedPixels;
  // Without this, a crop at the left edge is shortened to keep rows aligned.
  decoder->flags |= AV_CODEC_FLAG_UNALIGNED;
  return decoder;
}

bool decode_next(const DecodingSteps& steps, AVFrame& frame) {
  // A decoder that is being drained may fail once for each frame it holds, or for ever.
  constexpr int kMaxDrainFailures = 32;
  for (int drain_failures = 0; drain_failures < kMaxDrainFailures;) {
    const int code = steps.receive(frame);
    if (code == AVERROR_EOF) {
      break;
    }
    if (code == 0 ? frame.decode_error_flags != 0 : code != AVERROR(EAGAIN)) {
      steps.note_damage();
    }
    if (code == 0) {
      return true;
    }
    if (steps.is_draining()) {
      ++drain_failures;
    } else {
      steps.feed();
    }
  }
  return false;
}

}  // namespace facetrackd
