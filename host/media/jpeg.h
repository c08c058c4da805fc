// JPEG, on libjpeg-turbo alone. Most pictures are JPEGs, and OpenCV's codecs, which give the same
// pixels, take longer to load than a detection takes.
#pragma once

#include <optional>

#include "host/media/image.h"

namespace ocelli {

// Not turned by EXIF data. Gives nothing for what is left to OpenCV: other formats, CMYK, rare
// chroma samplings and flawed files. Throws Error if the JPEG is cut short or too large.
std::optional<Image> decode_jpeg(std::span<const uint8_t> bytes);

std::vector<uint8_t> encode_jpeg(const Image& image, int quality);

}  // namespace ocelli
