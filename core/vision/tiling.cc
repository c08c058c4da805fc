#include "core/vision/tiling.h"

#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.h"
#include "core/vision/image.h"

namespace ocelli {
namespace {

// Forgives rounding errors, so that a tile meant to be as large as the input is not a pixel larger.
int round_up(float pixels) { return static_cast<int>(std::min(pixels, 1e6F) + 0.99F); }

}  // namespace

float target_size_for_nba(float nba, int input_width, int input_height) {
  return std::sqrt(nba * input_width * input_height);
}

Status object_size_from_altitude(float object_metres, float altitude, float field_of_view,
                                 int frame_width, float& object_size) {
  if (!within(altitude, 0.1F, 1e6F)) {
    return OCELLI_ERROR(kInvalidArgument,
                        "the altitude must be from 0.1 to 1000000 metres above the ground");
  }
  if (!within(field_of_view, 0.01F, 170)) {
    return OCELLI_ERROR(kInvalidArgument, "the field of view must be from 0.01 to 170 degrees");
  }
  if (!within(object_metres, 0.001F, 10000)) {
    return OCELLI_ERROR(kInvalidArgument,
                        "the objects' real size must be from 0.001 to 10000 metres");
  }
  const float ground_metres = 2 * altitude * tangent_of_degrees(field_of_view / 2);
  object_size = object_metres * frame_width / ground_metres;
  return {};
}

Status validate(const TilingPrior& prior, int input_width, int input_height) {
  if (!within(prior.target_size, 0, 1e6F) || !within(prior.overlap, 0, 100)) {
    return OCELLI_ERROR(kInvalidArgument,
                        "the tiling's target size and overlap must not be negative");
  }
  if (!prior.enabled()) return {};
  if (!within(prior.object_size, 1, ImageView::kMaxSide) || prior.target_size < 1) {
    return OCELLI_ERROR(kInvalidArgument,
                        "the tiling's object and target sizes must be at least 1 pixel");
  }
  if (prior.overlap * prior.target_size > 0.75F * std::min(input_width, input_height)) {
    return OCELLI_ERROR(kInvalidArgument,
                        "tiles would overlap by more than three quarters: lower the target size");
  }
  return {};
}

TileGrid TileGrid::whole(const Box& window) {
  TileGrid grid;
  grid.x_ = {window.x1, window.width(), 0, 1};
  grid.y_ = {window.y1, window.height(), 0, 1};
  return grid;
}

Status TileGrid::lay(int frame_width, int frame_height, int input_width, int input_height,
                     const TilingPrior& prior, float object_size, TileGrid& grid) {
  if (!within(object_size, 1, ImageView::kMaxSide)) {
    return OCELLI_ERROR(kInvalidArgument, "the object size must be from 1 to 32000 pixels");
  }
  const float scale = object_size / prior.target_size;
  const int overlap = round_up(prior.overlap * object_size);
  grid.x_ = spread(frame_width, round_up(input_width * scale), overlap);
  grid.y_ = spread(frame_height, round_up(input_height * scale), overlap);
  grid.object_size_ = object_size;
  if (grid.count() > kMaxTiles) {
    return OCELLI_ERROR(kInvalidArgument,
                        "objects this small would cut the frame into more than 100000 tiles");
  }
  return {};
}

TileGrid::Axis TileGrid::spread(int frame, int tile, int overlap) {
  const int travel = std::max(frame - tile, 0), stride = std::max(tile - overlap, 1);
  return {0, static_cast<float>(tile), travel, 1 + (travel + stride - 1) / stride};
}

float TileGrid::Axis::start(int i) const {
  const int offset = i == 0 ? 0 : travel * i / (count - 1);
  return origin + offset;
}

float TileGrid::Axis::border(int i) const {
  constexpr float kFar = 1e9F;
  if (i == 0) return -kFar;
  return i == count ? kFar : (start(i - 1) + length + start(i)) / 2;
}

Box TileGrid::window(int index) const {
  const float x = x_.start(index % columns()), y = y_.start(index / columns());
  return {x, y, x + x_.length, y + y_.length};
}

Box TileGrid::territory(int index) const {
  const int column = index % columns(), row = index / columns();
  return {x_.border(column), y_.border(row), x_.border(column + 1), y_.border(row + 1)};
}

}  // namespace ocelli
