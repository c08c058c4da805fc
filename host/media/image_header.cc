#include "host/media/image_header.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace ocelli {
namespace {

std::string take(std::istream& file, size_t count) {
  std::string bytes(count, 0);
  file.read(bytes.data(), static_cast<std::streamsize>(count));
  return bytes;
}

// Zero past the end.
uint32_t number_at(std::string_view bytes, size_t offset, size_t size, bool big_endian = true) {
  uint32_t value = 0;
  for (size_t i = 0; i < size && offset + size <= bytes.size(); ++i) {
    value = value << 8 | static_cast<uint8_t>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

// EXIF is a TIFF file. Its first directory has entries of 12 bytes: tag, type, count, value.
int orientation_in(std::string_view tiff) {
  constexpr uint32_t kOrientationTag = 0x112;
  const bool big = tiff.starts_with("MM");
  const size_t directory = number_at(tiff, 4, 4, big);
  for (size_t i = 0, count = number_at(tiff, directory, 2, big); i < count; ++i) {
    const size_t entry = directory + 2 + 12 * i;
    const uint32_t value = number_at(tiff, entry + 8, 2, big);
    if (number_at(tiff, entry, 2, big) == kOrientationTag && value >= 1 && value <= 8) return value;
  }
  return 1;
}

std::optional<ImageHeader> header_of(uint32_t width, uint32_t height, int orientation) {
  if (width == 0 || height == 0 || (width | height) > INT32_MAX) return std::nullopt;
  ImageHeader header{static_cast<int>(width), static_cast<int>(height), orientation};
  if (header.sideways()) std::swap(header.width, header.height);
  return header;
}

std::optional<ImageHeader> jpeg_header(std::istream& file) {
  constexpr std::string_view kExif{"Exif\0\0", 6};
  int orientation = 1;
  while (file.get() == 0xFF) {
    while (file.peek() == 0xFF) file.get();
    const int marker = file.get();
    const uint32_t length = number_at(take(file, 2), 0, 2);
    if (length < 2) break;
    const std::string segment = take(file, length - 2);
    if (marker == 0xE1 && segment.starts_with(kExif)) {
      orientation = orientation_in(std::string_view(segment).substr(kExif.size()));
    }
    const bool table = marker == 0xC4 || marker == 0xC8 || marker == 0xCC;
    if (marker >> 4 == 0xC && !table && file) {
      return header_of(number_at(segment, 3, 2), number_at(segment, 1, 2), orientation);
    }
  }
  return std::nullopt;
}

std::optional<ImageHeader> png_header(std::istream& file) {
  const std::string start = take(file, 31);  // the rest of the signature, and IHDR
  if (start.substr(10, 4) != "IHDR") return std::nullopt;
  for (std::string chunk = take(file, 8); file; chunk = take(file, 8)) {
    if (chunk.ends_with("eXIf")) break;  // rare enough to leave to the decoder
    if (chunk.ends_with("IDAT"))
      return header_of(number_at(start, 14, 4), number_at(start, 18, 4), 1);
    file.ignore(std::streamsize{number_at(chunk, 0, 4)} + 4);
  }
  return std::nullopt;
}

}  // namespace

Box ImageHeader::upright(Box box) const {
  if (sideways()) box = {box.y1, box.x1, box.y2, box.x2};
  if (mirrored()) box = {width - box.x2, box.y1, width - box.x1, box.y2};
  if (upside_down()) box = {box.x1, height - box.y2, box.x2, height - box.y1};
  return box;
}

std::optional<ImageHeader> read_image_header(std::istream& file) {
  const std::string magic = take(file, 2);
  if (magic == "\xFF\xD8") return jpeg_header(file);
  if (magic == "\x89P") return png_header(file);
  return std::nullopt;
}

}  // namespace ocelli
