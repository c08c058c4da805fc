#include "host/media/image.h"

#include "core/vision/resampler.h"
#include "core/vision/spec.h"
#include "host/base/error.h"
#include "host/base/file.h"
#include "host/media/jpeg.h"
#include "host/media/mat.h"
#include "host/media/modules/codecs.h"

namespace ocelli {

Image resized(const ImageView& frame, const Box& window, int width, int height) {
  throw_if_failed(validate(frame));
  Image image(width, height);
  Resampler(frame, window, width, height, 3, Preprocessing().padding).all_rows(image.pixels.data());
  return image;
}

Image decode_image(std::span<const uint8_t> bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  if (std::optional<Image> image = decode_jpeg(bytes)) return std::move(*image);
  cv::Mat bgr;
  try {
    bgr = image_codec().decode(bytes);
  } catch (const cv::Exception& error) {
    throw Error("the image is damaged or too large ({})", error.err);
  }
  if (bgr.empty()) throw Error("it is damaged, or not a JPEG, PNG, BMP, TIFF, WebP or PNM image");
  return from_bgr(bgr);
}

Image read_image(const std::filesystem::path& file) {
  const std::vector<uint8_t> bytes = read_file(file);
  try {
    return decode_image(bytes);
  } catch (const Error& error) {
    throw Error("{}: {}", file.string(), error.what());
  }
}

std::vector<uint8_t> encode_image(const Image& image, const std::string& extension, int quality) {
  if (extension == ".jpg") return encode_jpeg(image, quality);
  try {
    return image_codec().encode(to_bgr(image), extension, quality);
  } catch (const cv::Exception& error) {
    throw Error("cannot write a \"{}\" image ({})", extension, error.err);
  }
}

void write_image(const std::filesystem::path& file, const Image& image, int quality) {
  write_file(file, encode_image(image, file.extension().string(), quality));
}

}  // namespace ocelli
