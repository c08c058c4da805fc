#include "host/media/video.h"

#include <unistd.h>

#include <algorithm>

#include "host/base/error.h"
#include "host/media/mat.h"
#include "host/media/modules/codecs.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

bool is_url(const std::string& source) { return source.find("://") != std::string::npos; }

bool is_number(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

bool is_live(const std::string& source) {
  std::error_code ignored;
  if (fs::exists(source, ignored)) return fs::is_character_file(source, ignored);
  return is_url(source) || is_number(source) || source.starts_with("/dev/video");
}

std::string without_secrets(const std::string& source) {
  if (!is_url(source)) return source;
  // People leave an @ or a / in a password unescaped, so all before the last @ goes.
  const size_t start = source.find("://") + 3, at = source.rfind('@');
  const std::string rest = source.substr(at != std::string::npos && at >= start ? at + 1 : start);
  return source.substr(0, start) + rest.substr(0, rest.find('?'));
}

VideoReader::VideoReader(const std::string& source) {
  if (!is_live(source)) {
    if (!fs::exists(source)) throw Error("{}: no such file", source);
    // FFmpeg would take the start of "cam:1.mp4" for a protocol.
    capture_ = video_codec().open_video(fs::absolute(source));
    if (!capture_) throw Error("{}: it is damaged, or not a video that FFmpeg reads", source);
  } else if (is_url(source)) {
    capture_ = video_codec().open_video(source);
    if (!capture_) {
      throw Error("{}: cannot open the stream; check the address and the password",
                  without_secrets(source));
    }
  } else {
    const std::string device = is_number(source) ? "/dev/video" + source : source;
    capture_ = video_codec().open_camera(device);
    if (!capture_) throw Error("{}: no such camera, or it is busy or not yours to open", device);
  }
}

VideoReader::~VideoReader() = default;

std::optional<Image> VideoReader::next() {
  cv::Mat bgr;
  if (!capture_->read(bgr)) return std::nullopt;
  return from_bgr(bgr);
}

double VideoReader::fps() const {
  const double stated = capture_->get(cv::CAP_PROP_FPS);
  return stated > 0 && stated <= 1000 ? stated : 25;
}

int64_t VideoReader::frames() const {
  const double stated = capture_->get(cv::CAP_PROP_FRAME_COUNT);
  return stated > 0 && stated < 1e12 ? static_cast<int64_t>(stated) : 0;
}

VideoWriter::VideoWriter(fs::path file, double fps) : file_(std::move(file)), fps_(fps) {
  partial_ = fs::absolute(file_);
  partial_.replace_filename(fmt::format(".{}.{}.mp4", file_.filename().string(), getpid()));
}

VideoWriter::~VideoWriter() {
  writer_.reset();
  std::error_code ignored;
  fs::remove(partial_, ignored);
}

void VideoWriter::add(const Image& frame) {
  if (!writer_) {
    // H.264 needs even sides.
    width_ = frame.width + frame.width % 2;
    height_ = frame.height + frame.height % 2;
    std::error_code ignored;
    fs::create_directories(partial_.parent_path(), ignored);
    writer_ = video_codec().create_mp4(partial_, {width_, height_}, fps_);
    if (!writer_) throw Error("{}: cannot write an H.264 video there", file_.string());
  }
  const bool fits = frame.width == width_ && frame.height == height_;
  writer_->write(fits ? to_bgr(frame)
                      : to_bgr(resized(frame.view(), frame.view().bounds(), width_, height_)));
}

void VideoWriter::finish() {
  if (!writer_) return;
  writer_.reset();
  fs::rename(partial_, file_);
}

}  // namespace ocelli
