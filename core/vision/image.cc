#include "core/vision/image.h"

#include "core/base/linked.h"

namespace ocelli {

Status validate(const ImageView& image) {
  if (image.pixels == nullptr || image.width < 1 || image.height < 1) {
    return OCELLI_ERROR(kInvalidArgument, "the image is empty");
  }
  if (image.width > ImageView::kMaxSide || image.height > ImageView::kMaxSide) {
    return OCELLI_ERROR(kInvalidArgument, "the image is more than 32000 pixels wide or high");
  }
  if (image.format > PixelFormat::kGrey)
    return OCELLI_ERROR(kInvalidArgument, "the pixel format is unknown");
  if ((OCELLI_LINKED_PIXEL_FORMATS >> static_cast<int>(image.format) & 1) == 0) {
    return OCELLI_ERROR(kUnsupported,
                        "this firmware was built without that pixel format; export with --pixels");
  }
  if (image.rotation > Rotation::k270)
    return OCELLI_ERROR(kInvalidArgument, "the rotation must be 0, 90, 180 or 270 degrees");
  if (image.row_stride() < image.width * pixel_bytes(image.format)) {
    return OCELLI_ERROR(kInvalidArgument, "the image's stride is less than one row of pixels");
  }
  if (is_yuv(image.format) && (image.width % 2 != 0 || image.row_stride() % 4 != 0)) {
    return OCELLI_ERROR(kInvalidArgument,
                        "a YUV422 image needs an even width and a stride that divides by 4");
  }
  return {};
}

}  // namespace ocelli
