#include "host/detect/scale_search.h"

#include <algorithm>
#include <chrono>

#include "host/base/error.h"

namespace ocelli {
namespace {

// A model knows the scale of pictures up to this many times the area of those that trained it.
constexpr double kKnownArea = 1.5;

// Photo collections such as VOC and ImageNet are smaller, and their objects mostly large.
constexpr int64_t kLargePicturePixels = 512 * 512;
// In a smaller picture, a hint is a box with this share of the model's threshold, and at most this
// share of the size that the whole frame suits. A sure box over kCloseUp times that size voids it.
constexpr float kHintScore = 0.5F, kHintSize = 0.65F, kCloseUp = 2;

constexpr float kFaintestTileScore = 0.05F;  // fainter boxes cost much time and add no AP

// One more level, at half the finest's size, runs if most of the finest level's boxes are small for
// it. In a video, where an idle level costs little, it also runs if it has few tiles.
constexpr int kCheapTiles = 16, kMostTiles = 2000;
constexpr float kSmallBox = 0.8F;  // of the level's object size
constexpr float kLeastSmallBoxes = 2;
constexpr float kFading = 0.98F;  // a frame

constexpr int kFramesKeptActive = 30;  // after a level last found something
constexpr int kIdleTilesAFrame = 3;    // what trying an idle level may cost, on average

constexpr double kTimeShare = 0.6;    // of a frame's time; the rest is for decoding and tracking
constexpr double kTimeWeight = 0.1;   // of the latest frame, in the moving average
constexpr double kBudgetSlack = 1.3;  // so that the levels do not change with every frame's timing

}  // namespace

bool ScaleSearch::suits(const ImageView& image) const {
  return 1.0 * image.width * image.height > kKnownArea * model_.training_pixels;
}

int ScaleSearch::tile_budget(double frame_seconds, double inference_seconds) {
  if (frame_seconds <= 0) return kMostTiles;
  inference_seconds_ +=
      (inference_seconds - inference_seconds_) * (inference_seconds_ > 0 ? kTimeWeight : 1);
  const double affordable =
      std::min(kTimeShare * frame_seconds / inference_seconds_ - 1, kMostTiles * kBudgetSlack);
  if (budget_ > affordable || budget_ * kBudgetSlack * kBudgetSlack < affordable) {
    budget_ = static_cast<int>(std::max(affordable / kBudgetSlack, 0.0));
  }
  return budget_;
}

bool ScaleSearch::is_due(const Level& level, int tiles) const {
  return !level.last_run || (scene_.frame - *level.last_run) * kIdleTilesAFrame >= tiles ||
         (level.last_useful && scene_.frame - *level.last_useful <= kFramesKeptActive);
}

bool ScaleSearch::hints_at_small(std::span<const Detection> whole_frame, float whole_size) const {
  const auto is_hint = [&](const Detection& d) {
    return d.score >= kHintScore * model_.score_threshold &&
           size_of(d.box) < kHintSize * whole_size;
  };
  const auto is_close_up = [&](const Detection& d) {
    return d.score >= model_.score_threshold && size_of(d.box) > kCloseUp * whole_size;
  };
  return std::ranges::any_of(whole_frame, is_hint) &&
         std::ranges::none_of(whole_frame, is_close_up);
}

bool ScaleSearch::mostly_small(std::span<const Detection> found, float object_size) {
  scene_.boxes *= kFading;
  scene_.small_boxes *= kFading;
  for (const Detection& detection : found) {
    if (detection.score < model_.score_threshold) break;
    ++scene_.boxes;
    if (size_of(detection.box) < kSmallBox * object_size) ++scene_.small_boxes;
  }
  return scene_.small_boxes >= kLeastSmallBoxes && 2 * scene_.small_boxes > scene_.boxes;
}

FrameBoxes ScaleSearch::detect(const ImageView& image, float threshold,
                               const DetectOptions& options) {
  Pipeline& pipeline = core_.pipeline();
  const auto boxes_found = [&] {
    return std::span(pipeline.detections().data(), pipeline.detections().size());
  };
  const float sure = model_.score_threshold;
  const auto began = std::chrono::steady_clock::now();
  throw_if_failed(
      core_.detect(image, {std::min(threshold, kHintScore * sure), Tiling::kOff}, memory_));
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  FrameBoxes result{{}, pipeline.grid(), 1};

  const nn::TensorInfo input = session_.plan().input(0);
  const PyramidShape shape{image.upright_width(), image.upright_height(), input.width, input.height,
                           pipeline.prior()};
  if (!options.same_scene || scene_.width != shape.frame_width ||
      scene_.height != shape.frame_height) {
    scene_ = {shape.frame_width, shape.frame_height};
  }
  ++scene_.frame;
  int spare_tiles = tile_budget(options.frame_seconds, took.count());
  std::vector<float> sizes;
  if (options.same_scene || int64_t{image.width} * image.height > kLargePicturePixels ||
      hints_at_small(boxes_found(), shape.whole_size())) {
    sizes = lay_levels(shape, spare_tiles);
  }
  const float extra = sizes.empty() ? 0 : sizes.back() / 2;
  std::erase_if(scene_.levels, [&](const auto& level) {
    return level.first != extra && std::ranges::count(sizes, level.first) == 0;
  });

  PyramidBoxes boxes({boxes_found().begin(), boxes_found().end()}, sure);
  // Returns the level's own boxes, which last until the next level runs.
  const auto run_if_due = [&](float size) -> std::span<const Detection> {
    Level& level = scene_.levels[size];
    if (!is_due(level, shape.tiles_for(size))) return {};
    if (!runner_) runner_.emplace(session_, model_.preprocessing, options.threads);
    const float least = std::min(std::max(threshold, kFaintestTileScore), sure);
    throw_if_failed(pipeline.start(image, {least, Tiling::kAuto, size}, memory_));
    result.inferences += runner_->run(pipeline, image, level.tiles, scene_.frame);
    level.last_run = scene_.frame;
    if (boxes.add_level(size, boxes_found())) {
      level.last_useful = scene_.frame;
      result.tiles = pipeline.grid();
    }
    return boxes_found();
  };
  std::span<const Detection> finest;
  for (const float size : sizes) {
    finest = run_if_due(size);
    spare_tiles -= shape.tiles_for(size);
  }
  if (!sizes.empty()) {
    const bool wanted = mostly_small(finest, sizes.back()) ||
                        (options.same_scene && shape.tiles_for(extra) <= kCheapTiles);
    if (wanted && shape.tiles_for(extra) <= spare_tiles) run_if_due(extra);
  }
  result.detections = std::move(boxes).result(threshold, model_.nms_iou);
  return result;
}

}  // namespace ocelli
