#include "host/media/image_header.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/media/modules/heif_decoder.h"

namespace ocelli {
namespace {

using namespace std::string_view_literals;
using Header = std::optional<ImageHeader>;

// Zero past the end.
uint64_t number_at(std::string_view bytes, size_t offset, size_t size, bool big_endian = true) {
  uint64_t value = 0;
  for (size_t i = 0; i < size && offset + size <= bytes.size(); ++i) {
    value = value << 8 | static_cast<uint8_t>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

uint64_t little_at(std::string_view bytes, size_t offset, size_t size) {
  return number_at(bytes, offset, size, false);
}

// A file on disk or in memory, of which only small parts are read.
struct File {
  uint64_t size = 0;
  std::function<void(uint64_t offset, std::string& bytes)> fill;

  // Fewer at the end.
  std::string at(uint64_t offset, uint64_t count) const {
    std::string bytes(offset < size ? std::min(count, size - offset) : 0, 0);
    if (!bytes.empty()) fill(offset, bytes);
    return bytes;
  }

  File from(uint64_t start) const {
    return {size - std::min(start, size),
            [this, start](uint64_t offset, std::string& bytes) { fill(start + offset, bytes); }};
  }
};

Header header_of(uint64_t width, uint64_t height, int orientation = 1) {
  if (width == 0 || height == 0 || (width | height) > INT32_MAX) return std::nullopt;
  ImageHeader header{static_cast<int>(width), static_cast<int>(height), orientation};
  if (header.sideways()) std::swap(header.width, header.height);
  return header;
}

// A TIFF file's first directory, whose entries are a tag, a type, a count and a value.
class TiffDirectory {
 public:
  static constexpr uint64_t kWidth = 0x100, kHeight = 0x101, kOrientation = 0x112;

  explicit TiffDirectory(const File& file) {
    const std::string start = file.at(0, 16);
    big_endian_ = start.starts_with("MM");
    const bool big_tiff = number_at(start, 2, 2, big_endian_) == 43;
    word_ = big_tiff ? 8 : 4;
    const size_t count_size = big_tiff ? 8 : 2;
    const uint64_t directory = std::min(number_at(start, word_, word_, big_endian_), file.size);
    const uint64_t count = number_at(file.at(directory, count_size), 0, count_size, big_endian_);
    start_ = directory + count_size;
    entries_ = file.at(start_, std::min<uint64_t>(count, UINT16_MAX) * entry_size());
  }

  struct Field {
    uint64_t value = 0;        // zero if the tag is absent
    uint64_t lowest_byte = 0;  // that byte's offset in the file
  };

  Field field(uint64_t tag) const {
    for (size_t entry = 0; entry < entries_.size(); entry += entry_size()) {
      if (number_at(entries_, entry, 2, big_endian_) != tag) continue;
      const size_t at = entry + 4 + word_,
                   size = size_of(number_at(entries_, entry + 2, 2, big_endian_));
      return {number_at(entries_, at, size, big_endian_),
              start_ + at + (big_endian_ ? size - 1 : 0)};
    }
    return {};
  }

  int orientation() const {
    const uint64_t code = field(kOrientation).value;
    return code >= 1 && code <= 8 ? static_cast<int>(code) : 1;
  }

 private:
  size_t entry_size() const { return 4 + 2 * word_; }

  size_t size_of(uint64_t type) const {
    constexpr uint64_t kShort = 3, kLong = 4, kLong8 = 16;
    return type == kShort ? 2 : type == kLong ? 4 : type == kLong8 && word_ == 8 ? 8 : 0;
  }

  bool big_endian_ = false;
  size_t word_ = 4;
  uint64_t start_ = 0;
  std::string entries_;
};

bool is_tiff(const File& file) {
  const std::string magic = file.at(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

constexpr std::string_view kExifPrefix = "Exif\0\0"sv;

// EXIF data is a TIFF file. A JPEG puts a prefix before it, and so do some writers of other
// formats.
int exif_orientation(const File& exif) {
  const bool prefixed = exif.at(0, kExifPrefix.size()) == kExifPrefix;
  return TiffDirectory(exif.from(prefixed ? kExifPrefix.size() : 0)).orientation();
}

Header jpeg_header(const File& file) {
  std::optional<int> orientation;
  for (uint64_t at = 2; at < file.size;) {
    const std::string segment = file.at(at, 10);
    const uint64_t marker = number_at(segment, 1, 1);
    // Decoders pass over padding and stray bytes between segments.
    if (segment[0] != '\xFF' || marker == 0xFF || marker <= 1 ||
        (marker >= 0xD0 && marker <= 0xD8)) {
      ++at;
      continue;
    }
    if (marker == 0xE1 && segment.ends_with(kExifPrefix) && !orientation) {
      orientation = exif_orientation(file.from(at + 4));
    }
    const bool table = marker == 0xC4 || marker == 0xC8 || marker == 0xCC;
    if (marker >> 4 == 0xC && !table) {
      return header_of(number_at(segment, 7, 2), number_at(segment, 5, 2), orientation.value_or(1));
    }
    if (marker == 0xDA) break;  // a scan, before any frame
    at += 2 + number_at(segment, 2, 2);
  }
  return std::nullopt;
}

// Some writers put the EXIF chunk after the pixels. Searching the file's end for it takes one read,
// where walking there takes one for every chunk.
int png_trailing_orientation(const File& file) {
  constexpr uint64_t kTailBytes = 66 << 10;  // EXIF data has at most 64 KiB
  const File tail = file.from(file.size - std::min(file.size, kTailBytes));
  const std::string bytes = tail.at(0, tail.size);
  for (const std::string_view start : {"eXIfMM\0*"sv, "eXIfII*\0"sv, "eXIfExif\0\0"sv}) {
    const size_t at = bytes.find(start);
    if (at != std::string::npos) return exif_orientation(tail.from(at + 4));
  }
  return 1;
}

Header png_header(const File& file) {
  const std::string start = file.at(0, 24);
  if (start.find("IHDR") != 12) return std::nullopt;
  const uint64_t width = number_at(start, 16, 4), height = number_at(start, 20, 4);
  for (uint64_t at = 8; at < file.size;) {
    const std::string chunk = file.at(at, 8);  // a length and a type; a CRC follows the data
    if (chunk.ends_with("eXIf"))
      return header_of(width, height, exif_orientation(file.from(at + 8)));
    if (chunk.ends_with("IDAT")) return header_of(width, height, png_trailing_orientation(file));
    at += 12 + number_at(chunk, 0, 4);
  }
  return std::nullopt;
}

Header webp_header(const File& file) {
  constexpr uint64_t kFirstChunk = 12, k14Bits = 0x3FFF;
  const std::string first = file.at(kFirstChunk, 18);
  if (first.starts_with("VP8 ")) {
    return header_of(little_at(first, 14, 2) & k14Bits, little_at(first, 16, 2) & k14Bits);
  }
  if (first.starts_with("VP8L")) {
    const uint64_t bits = little_at(first, 9, 4);
    return header_of(1 + (bits & k14Bits), 1 + (bits >> 14 & k14Bits));
  }
  if (!first.starts_with("VP8X")) return std::nullopt;
  int orientation = 1;
  for (uint64_t at = kFirstChunk; at < file.size;) {
    const std::string chunk = file.at(at, 8);  // a type and a length; the data is padded to even
    if (chunk.starts_with("EXIF")) orientation = exif_orientation(file.from(at + 8));
    at += 8 + (little_at(chunk, 4, 4) + 1) / 2 * 2;
  }
  return header_of(1 + little_at(first, 12, 3), 1 + little_at(first, 15, 3), orientation);
}

Header bmp_header(const File& file) {
  constexpr uint64_t kOs2HeaderBytes = 12;
  const std::string start = file.at(0, 26);
  if (little_at(start, 14, 4) == kOs2HeaderBytes) {
    return header_of(little_at(start, 18, 2), little_at(start, 20, 2));
  }
  // A negative height means that the rows are stored from the top.
  const int64_t height = static_cast<int32_t>(little_at(start, 22, 4));
  return header_of(little_at(start, 18, 4), std::abs(height));
}

// Two decimal numbers, among blanks and comments.
Header pnm_header(const File& file) {
  constexpr uint64_t kLongestHeader = 64 << 10;
  uint64_t sides[2] = {};
  size_t side = 0;
  bool in_comment = false;
  for (const char c : file.at(2, kLongestHeader)) {
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    if (!in_comment && c >= '0' && c <= '9') {
      sides[side] = std::min<uint64_t>(10 * sides[side] + (c - '0'), INT32_MAX);
    } else if (sides[side] > 0 && ++side == 2) {
      return header_of(sides[0], sides[1]);
    }
  }
  return std::nullopt;
}

Header any_header(const File& file) {
  const std::string magic = file.at(0, 12);
  if (magic.starts_with("\xFF\xD8")) return jpeg_header(file);
  if (magic.starts_with("\x89PNG")) return png_header(file);
  if (magic.starts_with("RIFF") && magic.ends_with("WEBP")) return webp_header(file);
  if (magic.starts_with("BM")) return bmp_header(file);
  if (magic >= "P1" && magic < "P7") return pnm_header(file);
  if (!is_tiff(file)) return std::nullopt;
  const TiffDirectory tiff(file);
  return header_of(tiff.field(TiffDirectory::kWidth).value,
                   tiff.field(TiffDirectory::kHeight).value, tiff.orientation());
}

File in_memory(std::span<const uint8_t> bytes) {
  return {bytes.size(), [bytes](uint64_t offset, std::string& part) {
            std::copy_n(&bytes[offset], part.size(), part.data());
          }};
}

std::span<const uint8_t> as_bytes(const std::string& text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

}  // namespace

Box ImageHeader::upright(Box box) const {
  if (sideways()) box = {box.y1, box.x1, box.y2, box.x2};
  if (mirrored()) box = {width - box.x2, box.y1, width - box.x1, box.y2};
  if (upside_down()) box = {box.x1, height - box.y2, box.x2, height - box.y1};
  return box;
}

bool is_heif(std::span<const uint8_t> bytes) {
  const std::string_view file = as_text(bytes);
  return file.size() >= 12 &&
         std::ranges::any_of(
             std::array{"ftyphe"sv, "ftypmif"sv, "ftypmsf"sv, "ftypavi"sv},
             [&](std::string_view brand) { return file.substr(4).starts_with(brand); });
}

Header read_image_header(std::span<const uint8_t> bytes) { return any_header(in_memory(bytes)); }

std::vector<uint8_t> unturned_tiff(std::span<const uint8_t> bytes) {
  const File file = in_memory(bytes);
  if (!is_tiff(file)) return {};
  const TiffDirectory directory(file);
  if (directory.orientation() == 1) return {};
  std::vector<uint8_t> copy(bytes.begin(), bytes.end());
  copy[directory.field(TiffDirectory::kOrientation).lowest_byte] = 1;
  return copy;
}

Header read_image_header(std::istream& stream) {
  const std::streamoff size = stream.seekg(0, std::ios::end).tellg();
  const File file = {static_cast<uint64_t>(std::max<std::streamoff>(size, 0)),
                     [&](uint64_t offset, std::string& part) {
                       stream.seekg(static_cast<std::streamoff>(offset));
                       stream.read(part.data(), static_cast<std::streamsize>(part.size()));
                     }};
  if (!is_heif(as_bytes(file.at(0, 12)))) return any_header(file);
  try {
    return heif_decoder().header(as_bytes(file.at(0, INT32_MAX)));
  } catch (const Error&) {
    return std::nullopt;  // read_image() will name the cause
  }
}

}  // namespace ocelli
