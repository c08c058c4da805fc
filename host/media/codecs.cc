#include "host/media/modules/codecs.h"

#include <opencv2/core/utils/logger.hpp>

#include "host/base/resources.h"

namespace ocelli {
namespace {

template <typename Table>
const Table& load(const char* module) {
  // Failures reach the user as our own errors. Threads go across frames, not within one.
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  cv::setNumThreads(0);
  return *static_cast<const Table*>(load_module(module, "ocelli_codec"));
}

}  // namespace

const ImageCodec& image_codec() {
  static const auto& codec = load<ImageCodec>("image_codec.so");
  return codec;
}

const VideoCodec& video_codec() {
  static const auto& codec = load<VideoCodec>("video_codec.so");
  return codec;
}

}  // namespace ocelli
