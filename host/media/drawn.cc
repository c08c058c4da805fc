#include "host/media/drawn.h"

#include <fstream>

#include "host/base/file.h"
#include "host/base/text.h"

namespace ocelli {
namespace {

using namespace std::string_view_literals;

// Each holds kDrawnComment behind its format's length and type. The PNG chunk ends in its CRC.
constexpr std::string_view kJpegSegment =
    "\xFF\xFE\0\x11"
    "Drawn by Ocelli"sv;
constexpr std::string_view kPngChunk =
    "\0\0\0\x17"
    "tEXtComment\0Drawn by Ocelli"
    "\x2B\xE3\x94\x20"sv;
constexpr std::string_view kMp4Box =
    "\0\0\0\x17"
    "freeDrawn by Ocelli"sv;

constexpr size_t kAfterJfifSegment = 20, kAfterIhdrChunk = 33;

bool holds(std::istream& file, std::streamoff offset, std::string_view mark) {
  std::string found(mark.size(), 0);
  file.clear();
  file.seekg(offset, offset < 0 ? std::ios::end : std::ios::beg);
  return file.read(found.data(), std::ssize(found)) && found == mark;
}

}  // namespace

void write_drawing(const std::filesystem::path& file, const Image& image, int quality) {
  const bool png = lower_case(file.extension().string()) == ".png";
  std::vector<uint8_t> bytes = encode_image(image, png ? ".png" : ".jpg", quality);
  const std::string_view mark = png ? kPngChunk : kJpegSegment;
  bytes.insert(bytes.begin() + (png ? kAfterIhdrChunk : kAfterJfifSegment), mark.begin(),
               mark.end());
  write_file(file, bytes);
}

std::string drawn_mp4_box() { return std::string(kMp4Box); }

bool is_drawn_by_ocelli(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;  // a pipe would block
  std::ifstream stream(file, std::ios::binary);
  return holds(stream, kAfterJfifSegment, kJpegSegment) ||
         holds(stream, kAfterIhdrChunk, kPngChunk) || holds(stream, -std::ssize(kMp4Box), kMp4Box);
}

}  // namespace ocelli
