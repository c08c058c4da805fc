#include "host/media/modules/codecs.h"

namespace {

template <typename Stream, typename... Arguments>
std::unique_ptr<Stream> opened(const Arguments&... arguments) {
  auto stream = std::make_unique<Stream>(arguments...);
  return stream->isOpened() ? std::move(stream) : nullptr;
}

std::unique_ptr<cv::VideoCapture> open_video(const std::string& path_or_url) {
  constexpr int kPatienceMs = 10000;
  const std::vector<int> limits = {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, kPatienceMs,
                                   cv::CAP_PROP_READ_TIMEOUT_MSEC, kPatienceMs};
  return opened<cv::VideoCapture>(path_or_url, cv::CAP_FFMPEG, limits);
}

std::unique_ptr<cv::VideoCapture> open_camera(const std::string& device) {
  return opened<cv::VideoCapture>(device, cv::CAP_V4L2);
}

std::unique_ptr<cv::VideoWriter> create_mp4(const std::string& path, cv::Size size, double fps) {
  const int h264 = cv::VideoWriter::fourcc('a', 'v', 'c', '1');
  return opened<cv::VideoWriter>(path, cv::CAP_FFMPEG, h264, fps, size);
}

}  // namespace

extern "C" const ocelli::VideoCodec ocelli_codec = {open_video, open_camera, create_mp4};
