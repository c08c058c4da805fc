#include <algorithm>
#include <cmath>

#include "host/media/modules/ffmpeg.h"
#include "host/media/modules/video_codec.h"

namespace ocelli::ffmpeg {
namespace {

constexpr int kTicksPerSecond = 90'000;  // MPEG's clock, which every usual rate divides
constexpr int64_t kLongestFrameTicks = int64_t{3600} * kTicksPerSecond;  // MP4 has 31 bits for it

class Mp4Encoder final : public VideoEncoder {
 public:
  explicit Mp4Encoder(const VideoOutput& output)
      : frame_ticks_(std::clamp<int64_t>(std::llround(kTicksPerSecond / output.fps), 1,
                                         kLongestFrameTicks)) {
    open_codec(output);
    AVFormatContext* file = nullptr;
    check(avformat_alloc_output_context2(&file, nullptr, "mp4", nullptr));
    file_.reset(file);
    AVStream* stream = avformat_new_stream(file, nullptr);
    stream->time_base = codec_->time_base;
    check(avcodec_parameters_from_context(stream->codecpar, codec_.get()));
    if (!output.comment.empty()) av_dict_set(&file->metadata, "comment", output.comment.c_str(), 0);
    check(avio_open(&file->pb, ("file:" + output.path).c_str(), AVIO_FLAG_WRITE));
    check(avformat_write_header(file, nullptr));
  }

  void add(const Image& picture, double seconds) override {
    const Owned<AVFrame> frame(av_frame_alloc());
    frame->format = codec_->pix_fmt;
    frame->width = codec_->width;
    frame->height = codec_->height;
    check(av_frame_get_buffer(frame.get(), 0));
    scaler_.reset(sws_getCachedContext(scaler_.release(), picture.width, picture.height,
                                       AV_PIX_FMT_RGB24, frame->width, frame->height,
                                       codec_->pix_fmt, SWS_BILINEAR, nullptr, nullptr, nullptr));
    if (!scaler_) throw Error("a frame of {}x{} cannot be scaled", picture.width, picture.height);
    const uint8_t* const planes[4] = {picture.pixels.data()};
    const int strides[4] = {3 * picture.width};
    check(
        sws_scale(scaler_.get(), planes, strides, 0, picture.height, frame->data, frame->linesize));

    const int64_t wanted = std::llround(seconds * kTicksPerSecond);
    if (last_wanted_) ticks_ += std::clamp<int64_t>(wanted - *last_wanted_, 1, kLongestFrameTicks);
    last_wanted_ = wanted;
    frame->pts = ticks_;
    encode(frame.get());
  }

  void finish() override {
    encode(nullptr);
    check(av_write_trailer(file_.get()));
    check(avio_closep(&file_->pb));
  }

 private:
  void open_codec(const VideoOutput& output) {
    const AVCodec* h264 = avcodec_find_encoder(AV_CODEC_ID_H264);
    if (h264 == nullptr) throw Error("this FFmpeg has no H.264 encoder");
    codec_.reset(avcodec_alloc_context3(h264));
    codec_->width = output.width;
    codec_->height = output.height;
    codec_->pix_fmt = AV_PIX_FMT_YUV420P;
    codec_->colorspace = AVCOL_SPC_SMPTE170M;  // the scaler's default
    codec_->time_base = {1, kTicksPerSecond};
    codec_->framerate = {kTicksPerSecond, static_cast<int>(frame_ticks_)};
    codec_->max_b_frames = 0;  // with frames in order, an MP4 states an uneven pace exactly
    codec_->thread_count = 0;  // one for each processor
    codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    av_opt_set(codec_->priv_data, "preset", "veryfast", 0);
    check(avcodec_open2(codec_.get(), h264, nullptr));
  }

  // A null frame flushes the encoder.
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(codec_.get(), frame));
    const Owned<AVPacket> packet(av_packet_alloc());
    for (;;) {
      const int result = avcodec_receive_packet(codec_.get(), packet.get());
      if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return;
      check(result);
      packet->duration = frame_ticks_;  // counts only for the last: the others last until the next
      av_packet_rescale_ts(packet.get(), codec_->time_base, file_->streams[0]->time_base);
      check(av_write_frame(file_.get(), packet.get()));
    }
  }

  const int64_t frame_ticks_;
  int64_t ticks_ = 0;
  std::optional<int64_t> last_wanted_;
  Owned<AVCodecContext> codec_;
  Owned<AVFormatContext> file_;
  Owned<SwsContext> scaler_;
};

}  // namespace

std::unique_ptr<VideoEncoder> create_mp4(const VideoOutput& output) {
  silence_log();
  return std::make_unique<Mp4Encoder>(output);
}

}  // namespace ocelli::ffmpeg

extern "C" ocelli::CreateMp4* const ocelli_create_mp4 = ocelli::ffmpeg::create_mp4;
