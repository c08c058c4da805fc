#include <libheif/heif.h>

#include <algorithm>
#include <memory>

#include "host/base/error.h"
#include "host/media/modules/heif_decoder.h"

namespace ocelli {
namespace {

void check(const heif_error& result) {
  if (result.code == heif_error_Ok) return;
  throw Error("the HEIC or AVIF picture is damaged or unsupported ({}); save it as JPEG",
              result.message);
}

class MainPicture {
 public:
  explicit MainPicture(std::span<const uint8_t> bytes) {
    static const heif_error started = heif_init(nullptr);
    check(started);
    check(heif_context_read_from_memory_without_copy(file_.get(), bytes.data(), bytes.size(),
                                                     nullptr));
    heif_image_handle* handle = nullptr;
    check(heif_context_get_primary_image_handle(file_.get(), &handle));
    handle_.reset(handle);
  }

  const heif_image_handle* get() const { return handle_.get(); }

 private:
  std::shared_ptr<heif_context> file_{heif_context_alloc(), heif_context_free};
  std::unique_ptr<heif_image_handle, void (*)(const heif_image_handle*)> handle_{
      nullptr, heif_image_handle_release};
};

ImageHeader header(std::span<const uint8_t> bytes) {
  const MainPicture picture(bytes);
  return {heif_image_handle_get_width(picture.get()), heif_image_handle_get_height(picture.get())};
}

Image decode(std::span<const uint8_t> bytes) {
  const MainPicture picture(bytes);
  const std::shared_ptr<heif_decoding_options> options(heif_decoding_options_alloc(),
                                                       heif_decoding_options_free);
  options->convert_hdr_to_8bit = 1;
  heif_image* rgb = nullptr;
  check(heif_decode_image(picture.get(), &rgb, heif_colorspace_RGB, heif_chroma_interleaved_RGB,
                          options.get()));
  const std::shared_ptr<heif_image> owner(rgb, heif_image_release);

  constexpr heif_channel kPixels = heif_channel_interleaved;
  Image image(heif_image_get_width(rgb, kPixels), heif_image_get_height(rgb, kPixels));
  int stride = 0;
  const uint8_t* rows = heif_image_get_plane_readonly(rgb, kPixels, &stride);
  const size_t row_bytes = size_t{3} * image.width;
  for (size_t y = 0; y < static_cast<size_t>(image.height); ++y) {
    std::copy_n(rows + y * stride, row_bytes, &image.pixels[y * row_bytes]);
  }
  return image;
}

}  // namespace
}  // namespace ocelli

extern "C" const ocelli::HeifDecoder ocelli_heif_decoder = {ocelli::header, ocelli::decode};
