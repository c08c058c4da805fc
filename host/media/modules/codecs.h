// OpenCV's imgcodecs and videoio, as two modules that are loaded on first use. Between them they
// pull in some 240 shared libraries, which would otherwise delay the start of every command.
// Each module exports one table, named `ocelli_codec`. Pictures are BGR here.
#pragma once

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <opencv2/videoio.hpp>
#include <span>
#include <string>
#include <vector>

namespace ocelli {

struct ImageCodec {
  // Upright. Empty if the bytes are no image.
  cv::Mat (*decode)(std::span<const uint8_t> bytes);
  std::vector<uint8_t> (*encode)(const cv::Mat& picture, const std::string& extension, int quality);
};

// The objects' methods are virtual, so callers need not link videoio. Null if opening fails.
struct VideoCodec {
  std::unique_ptr<cv::VideoCapture> (*open_video)(const std::string& path_or_url);
  std::unique_ptr<cv::VideoCapture> (*open_camera)(const std::string& device);
  std::unique_ptr<cv::VideoWriter> (*create_mp4)(const std::string& path, cv::Size size,
                                                 double fps);
};

const ImageCodec& image_codec();
const VideoCodec& video_codec();

}  // namespace ocelli
