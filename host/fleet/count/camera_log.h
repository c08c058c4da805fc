// What is remembered of one camera's frames, in fixed memory.
#pragma once

#include <array>
#include <optional>

#include "host/fleet/replay/site.h"

namespace ocelli::counting {

// Below this score a box may help a track along, but is not shown or measured.
inline constexpr float kClearScore = 0.25F;

class CameraLog {
 public:
  void add_detections(double seconds, std::span<const Detection> detections);
  void add_objects(const fusion::TrackedFrame& frame);

  int64_t frames() const { return frames_; }
  int64_t detections() const { return detections_; }
  int64_t boxes() const { return boxes_; }  // fused
  int64_t boxes_from_peers() const { return from_peers_; }
  // An even sample of its clear detections.
  std::span<const Detection> sample() const { return sample_; }

  // Says so if its objects move too far between frames for them to be followed over a line.
  std::optional<std::string> frame_rate_warning(const std::string& camera) const;

 private:
  static constexpr int kStepsPerSize = 20;

  void add_step(const Box& box);

  int64_t frames_ = 0, detections_ = 0, boxes_ = 0, from_peers_ = 0;
  double first_seconds_ = 0, last_seconds_ = 0;
  std::vector<Detection> sample_;
  int64_t clear_ = 0, stride_ = 1;
  std::vector<Box> previous_;
  std::array<int64_t, 2 * kStepsPerSize + 1> steps_ = {};  // how many boxes moved that far
};

}  // namespace ocelli::counting
