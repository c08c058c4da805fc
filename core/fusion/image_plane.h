// The coordinates that fusion works in: the origin is the frame's centre, and the unit its longer
// side. Nothing learned in them depends on a camera's resolution.
#pragma once

#include "core/base/matrix.h"
#include "core/fusion/observation.h"

namespace ocelli::fusion {

// A box, placed by the middle of its lower edge, where the object meets the ground.
struct FootBox {
  Point foot;
  float width = 0, height = 0;

  constexpr Box box() const {
    return {foot.x - width / 2, foot.y - height, foot.x + width / 2, foot.y};
  }
  constexpr float size() const { return std::max(width, height); }
  // 0 for a person, 1 for a car, whose foot is a different point from every side.
  constexpr float bulk() const { return std::clamp(width / height - 0.6F, 0.0F, 1.0F); }

  constexpr FootBox towards(const FootBox& other, float share) const {
    return {foot + share * (other.foot - foot), width + share * (other.width - width),
            height + share * (other.height - height)};
  }

  // The covariance of a typical detector's error in the foot.
  Matrix2 jitter() const {
    return Matrix2::diagonal(square(0.06F * width) + square(0.01F * height),
                             square(0.03F * height) + square(0.02F * width));
  }
  // The same for the error that even the best homography leaves: lenses, slopes, and bulk.
  constexpr Matrix2 misfit() const {
    return Matrix2::diagonal(square(0.05F * height) + square(0.1F * width * bulk()),
                             square((0.02F + 0.1F * bulk()) * height));
  }
};

// A shared detection on the image plane.
struct NormalisedDetection {
  FootBox foot_box;
  float score = 0;
  ObjectId id = 0;
  int16_t label = 0;
  bool still : 1, settled : 1;
  bool cut : 1;  // by the frame's edge, so its foot and size are not the object's
};

class ImagePlane {
 public:
  constexpr ImagePlane() = default;
  constexpr explicit ImagePlane(FrameSize frame)
      : frame_(frame),
        side_(static_cast<float>(std::max(frame.width, frame.height))),
        half_{static_cast<float>(frame.width) / (2 * side_),
              static_cast<float>(frame.height) / (2 * side_)} {}

  constexpr FrameSize frame() const { return frame_; }
  constexpr Box bounds() const { return {-half_.x, -half_.y, half_.x, half_.y}; }
  bool contains(Point p) const { return magnitude(p.x) < half_.x && magnitude(p.y) < half_.y; }
  bool same_shape(const ImagePlane& other) const {
    return magnitude(half_.x - other.half_.x) + magnitude(half_.y - other.half_.y) < 0.004F;
  }

  // The bounds, less the margin within which a box counts as cut.
  constexpr Box interior() const {
    constexpr float kMargin = 0.004F;
    return {kMargin - half_.x, kMargin - half_.y, half_.x - kMargin, half_.y - kMargin};
  }

  constexpr Point from_pixels(Point p) const { return 1 / side_ * p - half_; }
  constexpr Point to_pixels(Point p) const { return side_ * (p + half_); }
  constexpr Homography to_pixels() const {
    return {{side_, 0, side_ * half_.x, 0, side_, side_ * half_.y, 0, 0, 1}};
  }

  constexpr Box clip(const Box& box) const {
    return {std::max(box.x1, -half_.x), std::max(box.y1, -half_.y), std::min(box.x2, half_.x),
            std::min(box.y2, half_.y)};
  }
  constexpr Box to_pixels(const Box& box) const {
    const Point a = to_pixels(Point{box.x1, box.y1}), b = to_pixels(Point{box.x2, box.y2});
    return {a.x, a.y, b.x, b.y};
  }

  constexpr NormalisedDetection detection(const SharedDetection& shared) const {
    constexpr float kSmallest = 1.0F / 2048;
    const auto& [pixels, score, label] = shared.detection;
    const FootBox foot_box = {from_pixels({pixels.centre_x(), pixels.y2}),
                              std::max(pixels.width() / side_, kSmallest),
                              std::max(pixels.height() / side_, kSmallest)};
    const Box box = foot_box.box(), inner = interior();
    return {foot_box,
            std::min(score, 1.0F),
            shared.id,
            static_cast<int16_t>(label),
            shared.still,
            shared.settled,
            box.x1 < inner.x1 || box.y1 < inner.y1 || box.x2 > inner.x2 || box.y2 > inner.y2};
  }

 private:
  FrameSize frame_;
  float side_ = 1;
  Point half_;
};

}  // namespace ocelli::fusion
