// A picture whose way up can be told, for the tests of pictures and video.
#pragma once

#include <string>

#include "host/media/drawing.h"

namespace ocelli::testing {

// Grey, with a red top left quarter.
inline Image flag() {
  Image image(64, 32, 128);
  fill_box(image, {0, 0, 32, 16}, {220, 30, 30});
  return image;
}

// Where each EXIF code puts a stored picture's top left corner.
constexpr const char* kCornerByOrientation[] = {
    "",         "top left",  "top right",    "bottom right", "bottom left",
    "top left", "top right", "bottom right", "bottom left"};

inline std::string red_corner(const Image& image) {
  std::string found;
  for (const bool bottom : {false, true}) {
    for (const bool right : {false, true}) {
      const int x = right ? image.width - 2 : 1, y = bottom ? image.height - 2 : 1;
      const uint8_t* pixel = &image.pixels.at(3 * (y * image.width + x));
      if (pixel[0] < 200 || pixel[2] > 50) continue;
      found += std::string(bottom ? "bottom " : "top ") + (right ? "right" : "left");
    }
  }
  return found;
}

}  // namespace ocelli::testing
