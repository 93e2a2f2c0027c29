#include "daemon/anonymizer/video/recording_reader.h"

extern "C" {
#include <libavutil/adler32.h>
}

#include <algorithm>

#include "base/threads/cores.h"
#include "daemon/video/sources/decoding.h"
#include "daemon/video/sources/frame_clock.h"

namespace facetrackd {
namespace {

constexpr int kMostDecodingThreads = 8;

std::int64_t declared_duration(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 30, 100)
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

}  // namespace

RecordingReader::RecordingReader(const std::filesystem::path& file)
    : input_({.location = file.string()}, {}, {}), file_bytes_(avio_size(input_.container().pb)) {
  decoder_ = make_decoder(input_, avcodec_find_decoder(input_.video().codecpar->codec_id));
  decoder_->thread_count = std::min(usable_cores(), kMostDecodingThreads);
  if (const int code = avcodec_open2(decoder_.get(), nullptr, nullptr); code < 0) {
    refuse_codec(input_, code);
  }
}

void RecordingReader::feed_decoder(const OtherPacket& other) {
  while (input_.read_any(*packet_)) {
    if ((input_.container().iformat->flags & AVFMT_TS_DISCONT) != 0) {
      jumps_.mend(*packet_, *input_.container().streams[packet_->stream_index]);
    }
    if (packet_->stream_index != input_.video().index) {
      other(*packet_);
    } else if (packet_->size > 0) {  // a decoder would take an empty packet for the end
      position_ = std::max(position_, packet_->pos);
      checksum_ = av_adler32_update(checksum_, packet_->data, packet_->size);
      has_met_damage_ |= avcodec_send_packet(decoder_.get(), packet_.get()) < 0;
      return;
    }
  }
  is_draining_ = true;
  has_met_damage_ |= avcodec_send_packet(decoder_.get(), nullptr) < 0;
}

void RecordingReader::set_times(AVFrame& frame) {
  const AVRational tick = input_.video().time_base;
  const std::int64_t stamp = frame.best_effort_timestamp;
  const std::int64_t start = input_.container().start_time;
  if (!origin_) {
    const std::int64_t declared = av_rescale_q(start, {1, AV_TIME_BASE}, tick);
    pts_ = stamp != AV_NOPTS_VALUE ? stamp : start != AV_NOPTS_VALUE ? declared : 0;
    origin_ = start != AV_NOPTS_VALUE ? std::min(declared, pts_) : pts_;
  } else {
    pts_ = stamp == AV_NOPTS_VALUE ? pts_ + duration_ : std::max(stamp, pts_ + 1);
  }
  frame.pts = pts_;
  const std::int64_t usual = std::llround(frame_interval(input_.frame_rate()) / av_q2d(tick));
  duration_ = declared_duration(frame) > 0 ? declared_duration(frame) : std::max(usual, 1L);
}

libav::Owned<AVFrame> RecordingReader::read(const OtherPacket& other) {
  const DecodingSteps steps{
      .receive = [this](AVFrame& to) { return avcodec_receive_frame(decoder_.get(), &to); },
      .feed = [&] { feed_decoder(other); },
      .is_draining = [this] { return is_draining_; },
      .note_damage = [this] { has_met_damage_ = true; }};
  libav::Owned<AVFrame> frame = libav::own(av_frame_alloc());
  if (!decode_next(steps, *frame)) {
    return nullptr;
  }
  frame->sample_aspect_ratio = input_.pixel_shape(*frame);
  set_times(*frame);
  return frame;
}

double RecordingReader::share_read() const {
  return std::clamp(static_cast<double>(position_) / static_cast<double>(file_bytes_), 0.0, 1.0);
}

double RecordingReader::seconds() const {
  return static_cast<double>(pts_ - origin_.value_or(0)) * av_q2d(input_.video().time_base);
}

}  // namespace facetrackd
