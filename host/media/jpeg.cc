#include "host/media/jpeg.h"

#include <turbojpeg.h>

#include <memory>
#include <string_view>

#include "host/base/error.h"

namespace ocelli {
namespace {

using Codec = std::unique_ptr<void, decltype(&tjDestroy)>;

// The decoder fills in the rows that such a file lacks, and only warns, as it does of harmless
// flaws.
bool is_cut_short(std::span<const uint8_t> bytes) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  // A thumbnail has an end marker of its own, so skip the segments before the first scan.
  size_t at = 2;
  while (at + 4 <= bytes.size() && bytes[at] == 0xFF && bytes[at + 1] != 0xDA) {
    at += bytes[at + 1] == 0xFF ? 1 : 2 + (bytes[at + 2] << 8 | bytes[at + 3]);
  }
  return file.find("\xFF\xD9", at) == std::string_view::npos;
}

}  // namespace

std::optional<Image> decode_jpeg(std::span<const uint8_t> bytes) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (!file.starts_with("\xFF\xD8")) return std::nullopt;
  if (is_cut_short(bytes)) throw Error("the JPEG image is cut short");

  const Codec codec(tjInitDecompress(), tjDestroy);
  int width = 0, height = 0, sampling = 0, colours = 0;
  const bool plain = tjDecompressHeader3(codec.get(), bytes.data(), bytes.size(), &width, &height,
                                         &sampling, &colours) == 0 &&
                     width > 0 && colours != TJCS_CMYK && colours != TJCS_YCCK;
  if (!plain) return std::nullopt;
  check_picture_size(width, height);
  Image image(width, height);
  if (tjDecompress2(codec.get(), bytes.data(), bytes.size(), image.pixels.data(), width, 0, height,
                    TJPF_RGB, 0) != 0)
    return std::nullopt;
  return image;
}

std::vector<uint8_t> encode_jpeg(const Image& image, int quality) {
  const Codec codec(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const int result = tjCompress2(codec.get(), image.pixels.data(), image.width, 0, image.height,
                                 TJPF_RGB, &bytes, &size, TJSAMP_420, quality, TJFLAG_ACCURATEDCT);
  const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(bytes, tjFree);
  if (result != 0) throw Error("cannot write a JPEG image ({})", tjGetErrorStr2(codec.get()));
  return {bytes, bytes + size};
}

}  // namespace ocelli
