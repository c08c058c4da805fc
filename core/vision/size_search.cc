#include "core/vision/size_search.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/vision/image.h"

namespace ocelli {
namespace {

// A detector is trained on a range of sizes, so a pass within this factor of the truth is kept.
constexpr float kCloseEnough = 1.4F;

// A box further than this factor from the size that was looked for is no evidence for that size.
constexpr float kPlausible = 2.5F;

constexpr int kCrowd = 6;  // more boxes than a pass at the wrong size draws by mistake

}  // namespace

float SizeSearch::begin_frame(float largest) {
  searching_ = known_ == 0;
  best_ = {};
  trying_ = searching_ ? prior_ : known_;
  largest = std::min<float>(largest, ImageView::kMaxSide);
  while (searching_ && 2 * trying_ <= largest) trying_ *= 2;
  return trying_;
}

// The geometric mean of the sizes, weighted by how far each score is above the threshold.
SizeSearch::Measurement SizeSearch::measure(Span<const Detection> detections) const {
  float weights = 0, logarithms = 0;
  int boxes = 0;
  for (const Detection& detection : detections) {
    const float expected = trying_ * label_sizes_[detection.label];
    const float areas = detection.box.area() / (expected * expected);
    const float margin = detection.score - threshold_;
    if (margin <= 0 || areas > kPlausible * kPlausible || areas * kPlausible * kPlausible < 1) {
      continue;
    }
    ++boxes;
    weights += margin * margin;
    logarithms += margin * margin * logarithm(areas) / 2;
  }
  if (weights == 0) return {};
  // The lower limit bounds a frame's cost, at about four times the prior's.
  const float size = trying_ * exponential(logarithms / weights);
  return {std::clamp<float>(size, std::max(prior_ / 2, 1.0F), ImageView::kMaxSide), weights, boxes};
}

float SizeSearch::end_pass(Span<const Detection> detections) {
  const Measurement measured = measure(detections);
  if (!searching_) {
    known_ = measured.evidence > 0 ? trying_ + (measured.size - trying_) / 4 : 0;
    return 0;
  }
  if (measured.evidence > best_.evidence) best_ = measured;
  const bool settled =
      from_above_ && measured.boxes >= kCrowd && measured.size * kCloseEnough > trying_;
  if (trying_ > prior_ && !settled) return trying_ /= 2;

  searching_ = false;
  known_ = best_.size;
  const bool close = best_.size < trying_ * kCloseEnough && best_.size * kCloseEnough > trying_;
  if (best_.evidence == 0 || close) return 0;
  return trying_ = best_.size;
}

}  // namespace ocelli
