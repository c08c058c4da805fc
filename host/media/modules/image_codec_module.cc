#include <opencv2/imgcodecs.hpp>

#include "host/media/modules/image_codec.h"

namespace {

cv::Mat decode(std::span<const uint8_t> bytes) {
  return cv::imdecode({bytes.data(), static_cast<int>(bytes.size())},
                      cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH | cv::IMREAD_IGNORE_ORIENTATION);
}

std::vector<uint8_t> encode(const cv::Mat& picture, const std::string& extension, int quality) {
  std::vector<uint8_t> bytes;
  cv::imencode(extension, picture, bytes, {cv::IMWRITE_JPEG_QUALITY, quality});
  return bytes;
}

}  // namespace

extern "C" const ocelli::ImageCodec ocelli_image_codec = {decode, encode};
