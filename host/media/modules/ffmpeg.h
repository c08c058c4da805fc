// FFmpeg's headers, with owners for its objects and its errors as exceptions.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <string>

#include "host/base/error.h"

namespace ocelli::ffmpeg {

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) return avformat_close_input(&file);
    avio_closep(&file->pb);
    avformat_free_context(file);
  }
};

template <typename Object>
using Owned = std::unique_ptr<Object, Free>;

inline std::string describe(int error) {
  char text[AV_ERROR_MAX_STRING_SIZE];
  return av_make_error_string(text, sizeof text, error);
}

inline int check(int result) {
  if (result < 0) throw Error("{}", describe(result));
  return result;
}

// Its messages quote URLs, with their passwords.
inline void silence_log() { av_log_set_level(AV_LOG_QUIET); }

}  // namespace ocelli::ffmpeg
