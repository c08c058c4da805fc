#include "host/media/image.h"

#include <libheif/heif.h>
extern "C" {
#include <libavutil/crc.h>
}

#include <bit>
#include <fstream>
#include <map>

#include "host/base/file.h"
#include "host/media/camera_frame.h"
#include "host/media/drawn.h"
#include "host/media/image_header.h"
#include "host/media/testing.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

using namespace std::string_literals;
using testing::flag;
using testing::red_corner;

std::vector<uint8_t> bytes_of(std::string_view text) { return {text.begin(), text.end()}; }
std::string encoded(const Image& image, const char* extension) {
  return std::string(as_text(encode_image(image, extension)));
}

std::string big(uint64_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> 8 * size);
  return bytes;
}

std::string little(uint64_t value, int size) {
  const std::string bytes = big(value, size);
  return {bytes.rbegin(), bytes.rend()};
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const AVCRC* table = av_crc_get_table(AV_CRC_32_IEEE_LE);
  const std::vector<uint8_t> body = bytes_of(type + data);
  return big(data.size(), 4) + type + data + big(~av_crc(table, ~0U, body.data(), body.size()), 4);
}

// `pixels` start at byte 8.
std::string tiff(const std::map<int, uint32_t>& tags, const std::string& pixels = "") {
  std::string file = "MM\0*"s + big(8 + pixels.size(), 4) + pixels + big(tags.size(), 2);
  for (const auto& [tag, value] : tags) {
    file += big(tag, 2) + (value > 0xFFFF ? big(4, 2) + big(1, 4) + big(value, 4)
                                          : big(3, 2) + big(1, 4) + big(value << 16, 4));
  }
  return file + big(0, 4);
}

enum TiffTag {
  kWidth = 256,
  kHeight,
  kBits,
  kCompression,
  kColours = 262,
  kStrips = 273,
  kOrientation,
  kSamples = 277,
  kStripBytes = 279,
  kSampleFormat = 339
};

std::string webp(uint32_t width, uint32_t height, const std::string& chunks) {
  const std::string body = "WEBPVP8X" + little(10, 4) + little(8, 4) + little(width - 1, 3) +
                           little(height - 1, 3) + chunks;
  return "RIFF" + little(body.size(), 4) + body;
}

// flag() in each format that can hold an EXIF orientation.
std::map<std::string, std::string> turned_files(uint32_t orientation) {
  const std::string exif = tiff({{kOrientation, orientation}}), png = encoded(flag(), ".png");
  const std::string chunk = png_chunk("eXIf", exif), pixels(as_text(flag().pixels));
  return {
      {"JPEG", encoded(flag(), ".jpg")
                   .insert(2, "\xFF\xE1" + big(exif.size() + 8, 2) + "Exif\0\0"s + exif)},
      {"PNG", std::string(png).insert(33, chunk)},
      {"PNG, after the pixels", std::string(png).insert(png.size() - 12, chunk)},
      {"WebP",
       webp(64, 32, encoded(flag(), ".webp").substr(12) + "EXIF" + little(exif.size(), 4) + exif)},
      {"TIFF", tiff({{kWidth, 64},
                     {kHeight, 32},
                     {kBits, 8},
                     {kCompression, 1},
                     {kColours, 2},
                     {kStrips, 8},
                     {kOrientation, orientation},
                     {kSamples, 3},
                     {kStripBytes, 64 * 32 * 3}},
                    pixels)}};
}

TEST(Image, IsTurnedUprightInEveryFormat) {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    for (const auto& [format, file] : turned_files(orientation)) {
      SCOPED_TRACE(format + " " + std::to_string(orientation));
      const Image image = decode_image(bytes_of(file));
      EXPECT_EQ(image.width, orientation > 4 ? 32 : 64);
      EXPECT_EQ(red_corner(image), testing::kCornerByOrientation[orientation]);
      std::istringstream stream(file);
      EXPECT_EQ(read_image_header(stream).value_or(ImageHeader()).width, image.width);
    }
  }
}

TEST(Image, HasItsSizeInTheHeaderOfEveryFormat) {
  for (const char* extension : {".jpg", ".png", ".webp", ".tiff", ".bmp", ".ppm"}) {
    const auto header =
        read_image_header(encode_image(Image(301, 17), extension)).value_or(ImageHeader());
    EXPECT_EQ(std::pair(header.width, header.height), std::pair(301, 17)) << extension;
  }
}

// None of these holds any pixels, so a decoder would call it damaged.
TEST(Image, IsRefusedByItsHeaderPastTheLimitOnPixels) {
  constexpr uint32_t kSide = 16'000;
  const std::string files[] = {
      "\xFF\xD8\xFF\xC0\0\x11\x08"s + big(kSide, 2) + big(kSide, 2) + "\x03",
      "\x89PNG\r\n\x1A\n" +
          png_chunk("IHDR", big(kSide, 4) + big(kSide, 4) + big(8, 1) + big(0, 4)) +
          png_chunk("IDAT", ""),
      webp(kSide, kSide, ""),
      webp(1, 1, "").substr(0, 12) + "VP8L" + little(5, 4) + "/" +
          little((kSide - 1) * (1 + (1 << 14)), 4),
      tiff({{kWidth, kSide}, {kHeight, kSide}}),
      "II+\0"s + little(8, 4) + little(16, 8) + little(2, 8) + little(kWidth, 2) + little(16, 2) +
          little(1, 8) + little(kSide, 8) + little(kHeight, 2) + little(4, 2) + little(1, 8) +
          little(kSide, 8),
      "BM" + little(0, 8) + little(0, 4) + little(40, 4) + little(kSide, 4) +
          little(-int64_t{kSide}, 4),
      "P5\n# 1 1\n16000 16000\n255\n"};
  for (const std::string& file : files) {
    EXPECT_ERROR(decode_image(bytes_of(file)), "16000x16000, past the limit of 250 million pixels");
  }
  EXPECT_ERROR(decode_image(bytes_of("P5 40000 2 255 ")), "32000 a side");
}

// Three bands of 8 x 8 pixels, as the bytes that `sample` gives for each value.
template <typename Sample>
std::string bands(std::array<float, 3> values, Sample sample) {
  std::string pixels;
  for (int i = 0; i < 8 * 24; ++i) pixels += sample(values[i / 64]);
  return pixels;
}

std::array<int, 3> band_greys(const std::string& file) {
  const Image image = decode_image(bytes_of(file));
  return {image.pixels.at(3 * 36), image.pixels.at(3 * 100), image.pixels.at(3 * 164)};
}

TEST(Image, ScalesDeepSamplesByTheirRange) {
  const auto pgm = [](std::array<float, 3> values) {
    return "P5 8 24 65535\n" + bands(values, [](float v) { return big(static_cast<int>(v), 2); });
  };
  const std::array<int, 3> stretched = {0, 51, 255};
  EXPECT_EQ(band_greys(pgm({7400, 7420, 7500})), stretched);  // a thermal camera
  EXPECT_EQ(band_greys(pgm({0, 819, 4095})), stretched);      // 12 bits in 16
  std::string stuck = pgm({7400, 7420, 7500});
  stuck.replace(stuck.size() - 2 * 11, 2, "\xFF\xFF").replace(stuck.size() - 2 * 110, 2, "\0\0"s);
  EXPECT_EQ(band_greys(stuck), stretched);
  EXPECT_EQ(band_greys(pgm({20 * 257, 90 * 257, 200 * 257})),
            (std::array{20, 90, 200}));  // a photo

  std::string celsius =
      bands({-5, 1, 25}, [](float v) { return big(std::bit_cast<uint32_t>(v), 4); });
  celsius.replace(0, 4 * 16, std::string(4 * 16, '\xFF'));  // two rows of NaN
  EXPECT_EQ(band_greys(tiff({{kWidth, 8},
                             {kHeight, 24},
                             {kBits, 32},
                             {kCompression, 1},
                             {kColours, 1},
                             {kStrips, 8},
                             {kStripBytes, 8 * 24 * 4},
                             {kSampleFormat, 3}},
                            celsius)),
            stretched);
}

void write_heif(const std::string& path, heif_compression_format format, const Image& image) {
  const std::shared_ptr<heif_context> file(heif_context_alloc(), heif_context_free);
  heif_encoder* encoder = nullptr;
  ASSERT_EQ(heif_context_get_encoder_for_format(file.get(), format, &encoder).code, heif_error_Ok);
  heif_image* rgb = nullptr;
  heif_image_create(image.width, image.height, heif_colorspace_RGB, heif_chroma_interleaved_RGB,
                    &rgb);
  heif_image_add_plane(rgb, heif_channel_interleaved, image.width, image.height, 8);
  int stride = 0;
  uint8_t* rows = heif_image_get_plane(rgb, heif_channel_interleaved, &stride);
  for (int y = 0; y < image.height; ++y)
    std::copy_n(&image.pixels[3 * y * image.width], 3 * image.width, rows + y * stride);
  const std::shared_ptr<heif_encoding_options> options(heif_encoding_options_alloc(),
                                                       heif_encoding_options_free);
  options->image_orientation = heif_orientation_rotate_90_cw;
  heif_context_encode_image(file.get(), rgb, encoder, options.get(), nullptr);
  heif_context_write_to_file(file.get(), path.c_str());
  heif_image_release(rgb);
  heif_encoder_release(encoder);
}

TEST(Image, ReadsHeicAndAvifUpright) {
  const TemporaryFolder folder;
  heif_init(nullptr);
  for (const auto format : {heif_compression_HEVC, heif_compression_AV1}) {
    write_heif(folder / "a", format, resized(flag().view(), flag().view().bounds(), 128, 64));
    const Image image = read_image(folder / "a");
    EXPECT_EQ(std::pair(image.width, image.height), std::pair(64, 128));
    EXPECT_EQ(red_corner(image), "top right");
    std::ifstream file(folder / "a");
    EXPECT_EQ(read_image_header(file).value_or(ImageHeader()).width, 64);
    std::filesystem::resize_file(folder / "a", 60);
    EXPECT_ERROR(read_image(folder / "a"), "HEIC or AVIF picture is damaged");
  }
}

TEST(Image, CarriesTheMarkOnlyIfDrawn) {
  const TemporaryFolder folder;
  for (const char* name : {"a.jpg", "a.jpeg", "a.PNG"}) {
    write_image(folder / name, flag());
    EXPECT_FALSE(is_drawn_by_ocelli(folder / name));
    write_drawing(folder / name, flag());
    EXPECT_TRUE(is_drawn_by_ocelli(folder / name));
    EXPECT_EQ(red_corner(read_image(folder / name)), "top left");
  }
  EXPECT_NE(as_text(read_file(folder / "a.PNG"))
                .find(png_chunk("tEXt", "Comment\0"s.append(kDrawnComment))),
            std::string::npos);
  EXPECT_FALSE(is_drawn_by_ocelli(folder / "missing.jpg"));
}

// A font that lacks a character draws a box with its number, which is as wide for one as for
// another.
TEST(Text, HasGlyphsForAccentsAndCjk) {
  const auto drawn = [](const char* text) {
    Image image(80, 40);
    draw_text(image, text, 4, 30, 16, kWhite);
    return image.pixels;
  };
  EXPECT_EQ(text_width("vélo", 16), text_width("velo", 16));
  EXPECT_NE(drawn("vélo"), drawn("velo"));
  // One stroke and three: each is a full square wide, and they differ threefold in ink.
  const auto ink = [&](const char* text) {
    return std::ranges::count_if(drawn(text), [](int v) { return v > 127; });
  };
  EXPECT_GT(ink("三"), 2 * ink("一"));
  EXPECT_GT(ink("一"), 0);
  EXPECT_GT(ink("caf\xE9\n"), 0);
}

TEST(Image, RefusesAFileThatIsCutShort) {
  for (const char* extension : {".jpg", ".png"}) {
    const std::vector<uint8_t> file = encode_image(flag(), extension);
    for (const size_t size : {size_t{0}, size_t{5}, file.size() / 2, file.size() - 20}) {
      EXPECT_THROW(decode_image(std::span(file).first(size)), std::runtime_error)
          << extension << size;
    }
  }
}

TEST(CameraFrame, ComesBackAsThePictureThroughTheResampler) {
  const Image picture = flag();
  for (int format = 0; format < static_cast<int>(PixelFormat::kGrey); ++format) {
    const CameraFrame frame(picture, static_cast<PixelFormat>(format));
    const Image back = resized(frame.view(), frame.view().bounds(), 64, 32);
    for (size_t i = 0; i < back.pixels.size(); ++i)
      ASSERT_NEAR(back.pixels[i], picture.pixels[i], 4) << format;
  }
}

}  // namespace
}  // namespace ocelli
