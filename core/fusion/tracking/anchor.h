// Where an object stands: its mean box since it last moved. A parked car is shown there, and is
// remembered for as long as it has stood.
#pragma once

#include "core/fusion/image_plane.h"

namespace ocelli::fusion {

class Anchor {
 public:
  // The IoU above which a box is in the same place.
  static constexpr float kSamePlace = 0.55F;

  Anchor() = default;
  explicit Anchor(const FootBox& box) : box_(box) {}

  // Takes the box of a frame, `seconds` after the last. `weight` is 1 for a usual one.
  void follow(const FootBox& now, float seconds, float weight, bool frames_follow);

  const FootBox& box() const { return box_; }
  float seconds() const { return seconds_; }
  bool still() const;
  float overlap(const FootBox& other) const { return iou(other.box(), box_.box()); }
  // The share of its score with which a peer's box supports an object here. Among a weak detector's
  // many boxes of parked cars, one-to-one matches are mostly wrong, so all that are near count.
  float support(const FootBox& seen) const;

 private:
  FootBox box_;
  float seconds_ = 0;
  uint8_t strays_ = 0;  // frames on end away from it
};

}  // namespace ocelli::fusion
