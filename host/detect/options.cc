#include "host/detect/options.h"

#include "host/base/error.h"

namespace ocelli {
namespace {

float size_from_altitude(float altitude, const DetectOptions& options, const TilingPrior& prior,
                         int frame_width) {
  if (!options.object_metres && prior.object_metres == 0) {
    throw Error("the model does not know its objects' real size: give --object-metres");
  }
  if (!options.field_of_view && prior.field_of_view == 0) {
    throw Error("an altitude needs the camera's field of view: give --fov");
  }
  const float metres = options.object_metres.value_or(prior.object_metres);
  const float degrees = options.field_of_view.value_or(prior.field_of_view);
  float size = 0;
  throw_if_failed(object_size_from_altitude(metres, altitude, degrees, frame_width, size));
  if (size < 1 || size > ImageView::kMaxSide) {
    throw Error(
        "from {} m, with {} degrees across {} pixels, an object of {} m would be {:.3g} pixels",
        altitude, degrees, frame_width, metres, size);
  }
  return size;
}

}  // namespace

FrameOptions frame_options(const DetectOptions& options, const TilingPrior& prior,
                           int frame_width) {
  FrameOptions frame;
  if (options.score_threshold) {
    frame.score_threshold = *options.score_threshold;
    if (!within(frame.score_threshold, 0, 1))
      throw Error("the score threshold must be from 0 to 1");
  }
  if (options.whole_frame) {
    frame.tiling = Tiling::kOff;
  } else if (options.estimate_size) {
    frame.tiling = Tiling::kEstimate;
  } else if (options.object_size) {
    frame.object_size = *options.object_size;
    if (frame.object_size == 0) throw Error("the object size must be at least 1 pixel");
  } else if (options.altitude) {
    frame.object_size = size_from_altitude(*options.altitude, options, prior, frame_width);
  }
  return frame;
}

bool may_search(const DetectOptions& options, const Description& model) {
  const bool told = options.object_size || options.altitude || options.estimate_size ||
                    options.whole_frame || options.as_on_board;
  return !told && !model.tiling.enabled() && measures_size(model.head);
}

bool follows_scene(const DetectOptions& options, const Description& model) {
  const bool given = options.object_size || options.altitude;
  const bool estimates = options.estimate_size || (!given && model.tiling.estimate != 0);
  return (estimates && !options.whole_frame) || may_search(options, model);
}

}  // namespace ocelli
