#include "host/detect/tiling_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "host/detect/pyramid.h"

namespace ocelli {
namespace {

// "Far more" is both of these.
constexpr double kLeastRatio = 1.5;
constexpr int kLeastGain = 2;

}  // namespace

TilingAdvice::TilingAdvice(const Detector& detector, const DetectOptions& options)
    : threshold_(
          std::max(options.score_threshold.value_or(0), detector.description().score_threshold)) {
  DetectOptions on_host = options;
  on_host.as_on_board = false;
  if (options.whole_frame || (options.as_on_board && may_search(on_host, detector.description()))) {
    detector_.emplace(detector);
  }
}

void TilingAdvice::take(const ImageView& image, std::span<const Detection> found) {
  if (!detector_) return;
  const std::lock_guard lock(mutex_);
  if (!std::has_single_bit(++frames_)) return;
  ++searched_;
  found_ += std::ranges::count_if(found, [&](const Detection& d) { return d.score >= threshold_; });
  for (const Detection& detection : detector_->detect(image, {.score_threshold = threshold_})) {
    sizes_.push_back(size_of(detection.box));
  }
}

std::optional<std::string> TilingAdvice::text() const {
  const std::lock_guard lock(mutex_);
  const auto with_tiles = std::ssize(sizes_);
  if (with_tiles < kLeastRatio * found_ || with_tiles < found_ + kLeastGain) return std::nullopt;
  std::vector<float> sizes = sizes_;
  std::ranges::sort(sizes);
  return fmt::format(
      "Tiles would find far more: {} objects, against {} in the whole frame, in {} of the "
      "pictures. "
      "A board can tile too: give --object-size {:.0f}, or train a model on this scene.",
      with_tiles, found_, searched_, sizes[sizes.size() / 2]);
}

}  // namespace ocelli
