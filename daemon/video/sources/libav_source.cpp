#include "daemon/video/sources/source.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/threads/cores.h"
#include "daemon/video/hardware_decoding.h"
#include "daemon/video/libav.h"
#include "daemon/video/packets/packet_collector.h"
#include "daemon/video/sources/decoder_setup_lock.h"
#include "daemon/video/sources/decoding.h"
#include "daemon/video/sources/frame_clock.h"
#include "daemon/video/sources/inputs/demuxer.h"
#include "daemon/video/sources/inputs/packet_stream.h"
#include "daemon/video/stream_tags.h"

namespace facetrackd {
namespace {

using Clock = std::chrono::steady_clock;

/// Each thread past the first delays a frame by one interval, and there may be hundreds of cameras.
constexpr int kLiveDecoderThreads = 2;
constexpr int kFileDecoderThreads = 4;

/// Once a minute at most, since a looping file or a lossy link repeats its faults without end.
void warn_sparingly(const std::string& message) {
  static std::mutex mutex;
  static std::map<std::string, Clock::time_point> recent;
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex);
  std::erase_if(recent,
                [now](const auto& said) { return now - said.second > std::chrono::minutes(1); });
  if (recent.try_emplace(message, now).second) {
    spdlog::warn(message);
  }
}

class LibavSource final : public Source {
 public:
  LibavSource(const SourceSettings& settings, const std::stop_token& stop,
              const SourceTimeouts& timeouts, FrameConsumer* consumer)
      : is_file_(settings.kind == SourceKind::kFile),
        threads_(std::min(usable_cores(),
                          settings.is_live() ? kLiveDecoderThreads : kFileDecoderThreads)),
        consumer_(consumer),
        input_(settings, stop, timeouts),
        packets_(input_, settings, stop),
        hardware_(input_.video().codecpar->codec_id, input_.picture_size(), settings.decoder,
                  consumer),
        obeys_tags_(!settings.quarter_turns),
        orientation_(settings.quarter_turns ? Orientation::clockwise(*settings.quarter_turns)
                                            : orientation_of(input_.video())) {
    open_decoder();
  }

  ~LibavSource() override {
    if (hardware_.is_attached()) {
      input_.close();  // first, since the camera may admit only one client
      setup_lock_.take();
    }
  }

  std::optional<TimedFrame> read() override {
    if (started_) {
      input_.deadline().await_next_frame();
    } else {
      input_.deadline().await_first_frame();
    }
    libav::Owned<AVFrame> frame = libav::own(av_frame_alloc());
    if (!decode_or_name_codec(*frame)) {
      report_end();
      packets_.finish();
      return std::nullopt;
    }
    started_ = true;
    frame->sample_aspect_ratio = input_.pixel_shape(*frame);
    const double time = clock_.next(timestamp_of(*frame), frame_rate());
    packets_.note_frame(time);
    const AVFrameSideData* tag = av_frame_get_side_data(frame.get(), AV_FRAME_DATA_DISPLAYMATRIX);
    const Orientation orientation =
        obeys_tags_ && tag != nullptr ? orientation_of(tag->data) : orientation_;
    PacketBatch batch =
        wants_packets() ? collector_.take(*frame, orientation, frame_rate()) : PacketBatch();
    try {
      return TimedFrame{VideoFrame(hardware_.finish(std::move(frame)), orientation),
                        time,
                        Clock::now() - (draining_ ? packets_.due() : due_times_.front()),
                        Clock::now() - packets_.due(),
                        packets_.take_skipped(),
                        std::move(batch)};
    } catch (const std::invalid_argument& error) {
      throw SourceError(SourceFault::kBadData, input_.name(), error.what());
    }
  }

  double frame_rate() const override {
    // An RTSP camera may declare its rate only inside the video, so only after a frame.
    if (input_.frame_rate() == 0 && is_frame_rate(av_q2d(decoder_->framerate))) {
      return av_q2d(decoder_->framerate);
    }
    return input_.frame_rate();
  }

  std::optional<double> duration() const override { return input_.duration(); }

 private:
  bool wants_packets() const { return consumer_ != nullptr && consumer_->wants_packets(); }

  void collect(const AVPacket& packet) {
    if (wants_packets()) {
      collector_.add(packet);
    } else {
      collector_.skip();
    }
  }

  void open_decoder() {
    decoder_ = make_decoder(input_, hardware_.codec());
    hardware_.attach_to(*decoder_);
    decoder_->thread_count = hardware_.is_attached() || hardware_.is_required() ? 1 : threads_;
    if (hardware_.is_attached()) {
      setup_lock_.attach_to(*decoder_);
    }
    if (const int code = call_decoder(avcodec_open2, nullptr, nullptr); code < 0) {
      refuse_codec(input_, code);
    }
  }

  template <typename Function, typename... Arguments>
  int call_decoder(Function function, Arguments... arguments) {
    const int code = function(decoder_.get(), arguments...);
    input_.deadline().postpone(setup_lock_.end());
    return code;
  }

  /// If NVDEC has refused the last packet, and the decoder has nothing else: gives it to another.
  int retry_in_software(int code) {
    if (code != AVERROR(ENOSYS) || !hardware_.is_required() || draining_) {
      return code;
    }
    hardware_.give_up();
    open_decoder();
    return call_decoder(avcodec_send_packet, packet_.get());
  }

  /// A camera whose key frames all fail has not merely timed out.
  bool decode_or_name_codec(AVFrame& frame) try {
    return decode_next({.receive = [this](AVFrame& to) { return receive(to); },
                        .feed = [this] { feed_decoder(); },
                        .is_draining = [this] { return draining_; },
                        .note_damage = [this] { note_damage(); }},
                       frame);
  } catch (const SourceError& error) {
    if (error.fault() == SourceFault::kTimeout && !started_ && damaged_ &&
        input_.has_seen_key_frame()) {
      refuse_data();
    }
    throw;
  }

  [[noreturn]] void refuse_data() const {
    throw SourceError(
        SourceFault::kBadData, input_.name(),
        fmt::format("no frame of the codec {} could be decoded: the video is damaged, "
                    "encrypted, of a kind that FFmpeg lacks, or past the size limit",
                    avcodec_get_name(decoder_->codec_id)));
  }

  int receive(AVFrame& frame) {
    int code = call_decoder(avcodec_receive_frame, &frame);
    while (code != 0 && retry_in_software(code) == 0) {
      code = call_decoder(avcodec_receive_frame, &frame);
    }
    return code;
  }

  void feed_decoder() {
    draining_ = !packets_.read(*packet_, [this](const AVPacket& packet) { collect(packet); });
    if (!draining_ && packet_->size == 0) {
      return;  // a decoder would take an empty packet for the end
    }
    due_times_.push_back(packets_.due());
    const bool overlaps_frames = (decoder_->active_thread_type & FF_THREAD_FRAME) != 0;
    if (std::ssize(due_times_) > (overlaps_frames ? decoder_->thread_count : 1)) {
      due_times_.pop_front();
    }
    const int code =
        retry_in_software(call_decoder(avcodec_send_packet, draining_ ? nullptr : packet_.get()));
    if (code < 0 || (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) {
      note_damage();
    }
  }

  void note_damage() {
    damaged_ = true;
    // It is normal that a camera's packets cannot be decoded until its first key frame.
    if (is_file_ || started_) {
      warn_sparingly(input_.name() + ": damaged video data was skipped");
    }
  }

  void report_end() const {
    if (!started_ && input_.needs_seeking()) {
      throw SourceError(
          SourceFault::kBadData, input_.name(),
          "an MP4 or MOV with its index at the end cannot be read as a stream; give the "
          "file itself, or use MPEG-TS or Matroska");
    }
    if (!started_ && damaged_) {
      refuse_data();
    }
    if (input_.ended_early()) {
      warn_sparingly(input_.name() + ": the file is truncated or damaged, and ends early");
    }
  }

  std::optional<double> timestamp_of(const AVFrame& frame) const {
    if (input_.timestamps_are_invented() || (input_.is_bare_stream() && frame_rate() == 0)) {
      return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
    }
    if (frame.best_effort_timestamp == AV_NOPTS_VALUE) {
      return std::nullopt;
    }
    const AVRational tick = input_.video().time_base;
    return static_cast<double>(frame.best_effort_timestamp) * tick.num / tick.den;
  }

  bool is_file_;
  int threads_;
  FrameConsumer* consumer_;
  Demuxer input_;
  PacketStream packets_;
  PacketCollector collector_{input_.video()};
  DecoderSetupLock setup_lock_;  ///< ends after the decoder has closed
  libav::Owned<AVCodecContext> decoder_;
  HardwareDecoding hardware_;
  std::deque<Clock::time_point>
      due_times_;  ///< of the packets that the decoder's threads are working on
  libav::Owned<AVPacket> packet_ = libav::own(av_packet_alloc());
  bool obeys_tags_;
  Orientation orientation_;
  FrameClock clock_;
  bool started_ = false;
  bool draining_ = false;
  bool damaged_ = false;
};

}  // namespace

std::unique_ptr<Source> open_libav_source(const SourceSettings& settings,
                                          const std::stop_token& stop,
                                          const SourceTimeouts& timeouts, FrameConsumer* consumer) {
  return std::make_unique<LibavSource>(settings, stop, timeouts, consumer);
}

}  // namespace facetrackd
