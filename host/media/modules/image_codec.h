// Picture formats other than plain JPEG, in modules that load on first use: OpenCV's codecs pull in
// some 140 shared libraries, which would otherwise delay the start of every command.
#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

namespace ocelli {

// `ocelli_image_codec` in image_codec.so. Pictures are grey or BGR.
struct ImageCodec {
  // At the file's own depth, and not turned, but see unturned_tiff(). Empty if the bytes are no
  // picture.
  cv::Mat (*decode)(std::span<const uint8_t> bytes);
  std::vector<uint8_t> (*encode)(const cv::Mat& picture, const std::string& extension, int quality);
};

}  // namespace ocelli
