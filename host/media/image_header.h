// A picture's size and EXIF orientation from its header. OpenCV can only tell by decoding it, which
// takes some hundred times as long.
#pragma once

#include <istream>
#include <optional>
#include <span>

#include "core/vision/detection.h"
#include "host/media/image.h"

namespace ocelli {

struct ImageHeader {
  int width = 0, height = 0;  // upright
  int orientation = 1;        // EXIF's code, 1 to 8

  // The steps that make the stored picture upright, in this order.
  bool sideways() const { return orientation > 4; }
  bool mirrored() const { return orientation % 4 >= 2; }
  bool upside_down() const { return orientation % 4 == 3 || orientation % 4 == 0; }

  // From the pixels as stored to those of the upright picture.
  Box upright(Box box) const;
};

// Knows all that read_image() does. Gives nothing for anything else.
std::optional<ImageHeader> read_image_header(std::istream& stream);

// The same, but for HEIC and AVIF, whose headers only their decoder reads.
std::optional<ImageHeader> read_image_header(std::span<const uint8_t> bytes);
bool is_heif(std::span<const uint8_t> bytes);

// A copy of a turned TIFF that claims to be upright, or else nothing. OpenCV turns a TIFF even when
// asked not to, and mirrors each tile of a tiled one in place.
std::vector<uint8_t> unturned_tiff(std::span<const uint8_t> bytes);

}  // namespace ocelli
