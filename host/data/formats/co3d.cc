// CO3D: CATEGORY/SEQUENCE/images/NAME.jpg, with the object's mask in masks/NAME.png. It has no
// boxes, so they are taken from the masks. Its own lists are not used: they put frames of one
// sequence in both train and test, which would inflate a detector's score.
#include "host/data/formats/format.h"
#include "host/media/image.h"

namespace ocelli::data {
namespace {

// A mask holds 255 times the chance of the object. PyTorch3D's loader cuts at 0.4 too.
constexpr int kObject = 102;

Box bounds_of(const Image& mask) {
  int left = mask.width, top = mask.height, right = 0, bottom = 0;
  for (int y = 0; y < mask.height; ++y) {
    const uint8_t* row = &mask.pixels[size_t{3} * y * mask.width];
    for (int x = 0; x < mask.width; ++x) {
      if (row[3 * x] <= kObject) continue;
      left = std::min(left, x);
      top = std::min(top, y);
      right = std::max(right, x + 1);
      bottom = y + 1;
    }
  }
  return right > 0 ? box_from_corners(left, top, right, bottom) : Box{};
}

void read_mask(const Path& file, Draft& draft) {
  const Path sequence = file.parent_path().parent_path();
  const std::string category = sequence.parent_path().filename();
  const Image mask = read_image(file);
  const Path image = (sequence / "images" / file.filename()).replace_extension(".jpg");
  RawSample& sample = draft.add(file, image.filename(),
                                std::filesystem::exists(image) ? Candidates{image} : Candidates{});
  sample.width = mask.width;
  sample.height = mask.height;
  sample.group = category / sequence.filename();
  sample.annotations.push_back({category, bounds_of(mask)});
}

bool is_mask(const Path& file, std::string_view) {
  return file.parent_path().filename() == "masks" && file_name_of(file).starts_with("frame") &&
         extension_of(file) == ".png";
}

}  // namespace

const LabelFormat kCo3d{"CO3D", is_mask, each_file<read_mask>};

}  // namespace ocelli::data
