// A picture in memory, and image files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/vision/image.h"

namespace ocelli {

struct Image {
  int width = 0, height = 0;
  std::vector<uint8_t> pixels;  // RGB, row after row

  Image() = default;
  Image(int columns, int rows, uint8_t grey = 0)
      : width(columns), height(rows), pixels(size_t{3} * columns * rows, grey) {}

  ImageView view() const { return {.pixels = pixels.data(), .width = width, .height = height}; }
};

// Takes in a phone's 200-megapixel photo, and keeps a picture's pixels under 750 MB.
constexpr int64_t kMaxPicturePixels = 250'000'000;

// Throws Error past that limit, or the core's limit on a side.
void check_picture_size(int width, int height);

// A window of any frame, through the core's resampler.
Image resized(const ImageView& frame, const Box& window, int width, int height);

// JPEG, PNG, BMP, TIFF, WebP, PNM, HEIC and AVIF, turned upright as the EXIF data says. Samples of
// more than 8 bits are scaled by their range. Both throw Error if the file is damaged or cut short,
// and before decoding if it is too large.
Image decode_image(std::span<const uint8_t> bytes);
Image read_image(const std::filesystem::path& file);

// The extension, such as ".jpg" or ".png", chooses the format.
std::vector<uint8_t> encode_image(const Image& image, const std::string& extension,
                                  int quality = 90);
void write_image(const std::filesystem::path& file, const Image& image, int quality = 90);

}  // namespace ocelli
