#include "host/fleet/count/camera_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocelli::counting {
namespace {

constexpr size_t kMostSamples = 2000, kStepsAFrame = 32;
// In sizes of the object, which is its box's longer side. Walkers pass it at about one frame
// a second, below which count errors grow quickly. Steps under kLeastStep are of still objects.
constexpr double kLongestStep = 0.4;
constexpr int kLeastStep = 1;           // in twentieths
constexpr int64_t kLeastEvidence = 20;  // steps

}  // namespace

void CameraLog::add_detections(double seconds, std::span<const Detection> detections) {
  if (frames_++ == 0) first_seconds_ = seconds;
  last_seconds_ = seconds;
  detections_ += std::ssize(detections);
  std::vector<Box> clear;
  for (const Detection& detection : detections) {
    if (detection.score <= kClearScore) continue;
    if (frames_ > 1 && clear.size() < kStepsAFrame) add_step(detection.box);
    clear.push_back(detection.box);
    if (clear_++ % stride_ == 0) sample_.push_back(detection);
  }
  previous_ = std::move(clear);
  if (sample_.size() < kMostSamples) return;
  std::erase_if(sample_, [i = 0](const Detection&) mutable { return i++ % 2 != 0; });
  stride_ *= 2;
}

// Measured on detections, since at a low rate tracks form only of the slow objects.
void CameraLog::add_step(const Box& box) {
  const float size = std::max({box.width(), box.height(), 1.0F});
  auto step = static_cast<float>(steps_.size() - 1);
  for (const Box& before : previous_) {
    step = std::min(
        step,
        kStepsPerSize * std::hypot(box.centre_x() - before.centre_x(), box.y2 - before.y2) / size);
  }
  ++steps_[static_cast<size_t>(step)];
}

void CameraLog::add_objects(const fusion::TrackedFrame& frame) {
  boxes_ += std::ssize(frame.objects);
  from_peers_ += std::ranges::count_if(frame.objects, [&](const fusion::SeenObject& object) {
    return !object.cameras.empty() && std::ranges::count(object.cameras, frame.camera) == 0;
  });
}

std::optional<std::string> CameraLog::frame_rate_warning(const std::string& camera) const {
  const auto* const longest = steps_.begin() + std::lround(kLongestStep * kStepsPerSize);
  const int64_t near = std::reduce(steps_.begin() + kLeastStep, longest),
                far = std::reduce(longest, steps_.end());
  if (far < kLeastEvidence || far <= near) return {};
  return fmt::format(
      "{}'s frame rate, {:.2g} a second, is too low for its lines: {:.0f}% of moving objects go "
      "over {} "
      "of their own size between frames, so passages may be missed or mixed up. Take more frames",
      camera, static_cast<double>(frames_ - 1) / (last_seconds_ - first_seconds_),
      100 * static_cast<double>(far) / static_cast<double>(near + far), kLongestStep);
}

}  // namespace ocelli::counting
