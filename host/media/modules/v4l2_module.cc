#include <string_view>

extern "C" {
#include <libavdevice/avdevice.h>
}

#include "host/media/modules/video_codec.h"

namespace {

const AVInputFormat* v4l2_driver() {
  avdevice_register_all();
  for (const AVInputFormat* driver = nullptr; (driver = av_input_video_device_next(driver));) {
    if (std::string_view(driver->name).ends_with("v4l2")) return driver;
  }
  return nullptr;
}

}  // namespace

extern "C" ocelli::V4l2Driver* const ocelli_v4l2_driver = v4l2_driver;
