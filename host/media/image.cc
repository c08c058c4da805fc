#include "host/media/image.h"

#include <opencv2/core/utils/logger.hpp>

#include "core/vision/resampler.h"
#include "core/vision/spec.h"
#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/resources.h"
#include "host/media/image_header.h"
#include "host/media/jpeg.h"
#include "host/media/mat.h"
#include "host/media/modules/heif_decoder.h"
#include "host/media/modules/image_codec.h"

namespace ocelli {
namespace {

constexpr const char* kUnreadable =
    "it is damaged, or not a JPEG, PNG, BMP, TIFF, WebP, PNM, HEIC or AVIF image";

const ImageCodec& image_codec() {
  static const void* table = [] {
    // Failures reach the user as our own errors. Threads go across frames, not within one.
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    cv::setNumThreads(0);
    return load_module("image_codec.so", "ocelli_image_codec");
  }();
  return *static_cast<const ImageCodec*>(table);
}

Image decode_with_opencv(std::span<const uint8_t> bytes) {
  try {
    const std::vector<uint8_t> tiff = unturned_tiff(bytes);
    const cv::Mat stored = image_codec().decode(tiff.empty() ? bytes : tiff);
    if (stored.empty()) throw Error("{}", kUnreadable);
    return from_mat(stored);
  } catch (const cv::Exception& error) {
    throw Error("the image is damaged ({})", error.err);
  }
}

}  // namespace

Image resized(const ImageView& frame, const Box& window, int width, int height) {
  throw_if_failed(validate(frame));
  Image image(width, height);
  Resampler(frame, window, width, height, 3, Preprocessing().padding).all_rows(image.pixels.data());
  return image;
}

void check_picture_size(int width, int height) {
  if (int64_t{width} * height <= kMaxPicturePixels &&
      std::max(width, height) <= ImageView::kMaxSide)
    return;
  throw Error(
      "the image is {}x{}, past the limit of {} million pixels and {} a side; scale it down or cut "
      "it up",
      width, height, kMaxPicturePixels / 1'000'000, ImageView::kMaxSide);
}

Image decode_image(std::span<const uint8_t> bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  const bool heif = is_heif(bytes);
  const std::optional<ImageHeader> header =
      heif ? heif_decoder().header(bytes) : read_image_header(bytes);
  if (!header) throw Error("{}", kUnreadable);
  check_picture_size(header->width, header->height);
  if (heif) return heif_decoder().decode(bytes);
  std::optional<Image> jpeg = decode_jpeg(bytes);
  return upright(jpeg ? std::move(*jpeg) : decode_with_opencv(bytes), header->orientation);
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
