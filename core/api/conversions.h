// The values of ocelli.h as the core's own. What is wrong with one is left for the core to name.
#pragma once

#include "core/fusion/fuser.h"
#include "core/fusion/zones/counting.h"
#include "core/ocelli.h"
#include "core/vision/pipeline.h"

namespace ocelli::api {

inline ImageView to_view(const ocelli_image& image) {
  return {static_cast<const uint8_t*>(image.pixels),
          static_cast<int>(image.width),
          static_cast<int>(image.height),
          static_cast<PixelFormat>(image.format),
          static_cast<int>(image.stride),
          static_cast<Rotation>(image.rotation % 90 == 0 ? image.rotation / 90 : -1)};
}

inline FrameOptions to_options(const ocelli_detect_options* options) {
  FrameOptions frame;
  if (options != nullptr) {
    if (options->score_threshold != 0) frame.score_threshold = options->score_threshold;
    frame.tiling = static_cast<Tiling>(options->tiling);
    frame.object_size = options->object_size;
  }
  return frame;
}

inline fusion::Shape to_shape(const ocelli_point* points, size_t count, int32_t label) {
  constexpr size_t kMost = fusion::Shape::kMaxPoints;
  fusion::Shape shape;
  for (size_t i = 0; i < std::min(count, kMost); ++i) shape.points[i] = {points[i].x, points[i].y};
  shape.count = static_cast<int32_t>(std::min(count, kMost + 1));
  shape.label = label;
  return shape;
}

inline void to_pairs(const ocelli_point own[4], const ocelli_point theirs[4],
                     fusion::PointPair (&pairs)[4]) {
  for (int i = 0; i < 4; ++i) pairs[i] = {{own[i].x, own[i].y}, {theirs[i].x, theirs[i].y}};
}

}  // namespace ocelli::api
