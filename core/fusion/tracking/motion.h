// One object's box over time: a Kalman filter on the foot and its velocity, and one each on the log
// height and log shape. The foot's covariance is full, because a peer is sure of the direction to
// an object and unsure of its distance, and views from two sides should cross.
#pragma once

#include "core/fusion/calibration/transfer.h"

namespace ocelli::fusion {

// How objects of one class behave in this view, learned from the confirmed ones that move.
class MotionPrior {
 public:
  void learn(const FootBox& foot_box, Point velocity, float seconds);
  // Notes whether one of my detections carried on a track.
  void note(float score, bool continues);

  // From 0, where frames are too far apart to follow anything, to 1.
  float continuity() const { return continuity_; }
  bool can_follow() const { return continuity_ > 0.3F; }
  // The covariance of their velocities, in sizes a second.
  Matrix2 pace() const;
  // How much taller they get for each step down the frame.
  float growth() const { return std::clamp(y_height_ / (y_y_ + 2e-4F), 0.0F, 2.0F); }

 private:
  Point pace_ = {1, 1};
  float noted_ = 0, continued_ = 0;  // recent detections, the surest weighing most
  float continuity_ = 0;
  float y_ = 0, height_ = 0, y_y_ = 0, y_height_ = 0;  // running means and covariances
};

class Motion {
 public:
  Motion() = default;
  Motion(const Measurement& first, const MotionPrior& prior);

  void advance(float seconds, const MotionPrior& prior);
  // Forgets the velocity, and leaves the object at `foot`.
  void rest(const FootBox& foot_box);
  // Moves the box that share of the way to `foot_box`.
  void pull(const FootBox& foot_box, float share);

  // `offset` is the measurement's time less the filter's, in seconds. It may be of either sign.
  void correct(const Measurement& measurement, float offset, const MotionPrior& prior);

  FootBox foot_box(float offset = 0) const { return {foot_ + offset * velocity_, width_, height_}; }
  Point velocity() const { return velocity_; }
  Matrix2 covariance(float offset, const MotionPrior& prior) const;
  // The squared distance of the measurement's height and shape, in standard deviations.
  float size_distance(const Measurement& measurement) const;

 private:
  Matrix2 acceleration(const MotionPrior& prior) const;
  void move(Point step, const MotionPrior& prior);

  Point foot_, velocity_;
  Matrix2 foot_foot_, foot_velocity_, velocity_velocity_;  // the blocks of the covariance
  float width_ = 0, height_ = 0, height_variance_ = 0, shape_variance_ = 0;
};

}  // namespace ocelli::fusion
