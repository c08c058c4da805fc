#include "host/media/image.h"

#include "host/base/file.h"
#include "host/media/camera_frame.h"
#include "host/media/drawing.h"
#include "host/media/jpeg.h"
#include "host/media/mat.h"
#include "host/media/modules/codecs.h"
#include "host/media/video.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

// Grey, with a red top left quarter.
Image flag() {
  Image image(64, 32, 128);
  fill_box(image, {0, 0, 32, 16}, {220, 30, 30});
  return image;
}

bool is_red(const Image& image, int x, int y) {
  const uint8_t* pixel = &image.pixels[(y * image.width + x) * 3];
  return pixel[0] > 200 && pixel[2] < 50;
}

TEST(Image, TurnsAJpegUprightAsOpenCvDoes) {
  for (uint8_t orientation = 1; orientation <= 8; ++orientation) {
    std::vector<uint8_t> file = encode_image(flag(), ".jpg");
    uint8_t exif[] = {0xFF, 0xE1, 0, 34, 'E', 'x', 'i', 'f', 0,    0,    'M', 'M',
                      0,    42,   0, 0,  0,   8,   0,   1,   0x01, 0x12, 0,   3,
                      0,    0,    0, 1,  0,   0,   0,   0,   0,    0,    0,   0};
    exif[29] = orientation;
    file.insert(file.begin() + 2, std::begin(exif), std::end(exif));
    const Image image = decode_jpeg(file).value_or(Image());
    ASSERT_EQ(image.width, orientation > 4 ? 32 : 64);
    EXPECT_EQ(is_red(image, 4, 4), orientation % 4 == 1);
    EXPECT_TRUE(image.pixels == from_bgr(image_codec().decode(file)).pixels) << int{orientation};
  }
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

TEST(Video, AppearsOnlyWhenFinished) {
  const TemporaryFolder folder;
  VideoWriter(folder / "dropped.mp4", 10).add(flag());
  EXPECT_TRUE(is_empty(folder.path()));

  VideoWriter writer(folder / "a:b.mp4", 10);
  writer.add(flag());
  writer.add(Image(33, 17));
  writer.finish();
  VideoReader reader(folder / "a:b.mp4");
  EXPECT_EQ(reader.frames(), 2);
  EXPECT_TRUE(is_red(reader.next().value_or(Image(9, 9)), 4, 4));
}

TEST(Video, KeepsPasswordsOutOfNames) {
  EXPECT_EQ(without_secrets("rtsp://me:p@s/s@cam.invalid/live?token=1"), "rtsp://cam.invalid/live");
  EXPECT_EQ(without_secrets("me@home/a?.mp4"), "me@home/a?.mp4");
}

}  // namespace
}  // namespace ocelli
