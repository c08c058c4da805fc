#include "core/fusion/tracking/motion.h"

namespace ocelli::fusion {
namespace {

constexpr float kPriorSeconds = 40;  // of watching objects, over which the priors are averaged
constexpr float kDrag = 0.05F;       // the share of its speed that an unseen object loses a second

struct SizeError {
  float height, shape;
};

SizeError size_error(const FootBox& measured, const FootBox& expected) {
  const float height = fast_logarithm(measured.height / expected.height);
  return {height, fast_logarithm(measured.width / expected.width) - height};
}

// Rounding must not let a covariance drift out of shape.
Matrix2 tidy(const Matrix2& m) {
  const float xx = std::max(m.xx, 1e-10F), yy = std::max(m.yy, 1e-10F);
  const float limit = 0.999F * root(xx * yy), xy = std::clamp(m.xy, -limit, limit);
  return {xx, xy, xy, yy};
}

}  // namespace

void MotionPrior::learn(const FootBox& foot_box, Point velocity, float seconds) {
  const float rate = std::min(seconds, 1.0F) / kPriorSeconds;
  const Point speed = 1 / foot_box.size() * velocity;
  const Point sample = {std::min(square(speed.x), 100.0F), std::min(square(speed.y), 100.0F)};
  pace_ = pace_ + rate * (sample - pace_);

  if (height_ == 0) {
    y_ = foot_box.foot.y;
    height_ = foot_box.height;
  }
  const float dy = foot_box.foot.y - y_, dh = foot_box.height - height_, slow = rate / 4;
  y_ += slow * dy;
  height_ += slow * dh;
  y_y_ += slow * (dy * dy - y_y_);
  y_height_ += slow * (dy * dh - y_height_);
}

void MotionPrior::note(float score, bool continues) {
  const float weight = square(square(score));
  // Only new evidence displaces old, so a quiet hour of faint false boxes changes little.
  const float kept = 1 - std::min(4 * weight / (noted_ + 1e-9F), 0.005F);
  noted_ = kept * noted_ + weight;
  continued_ = kept * continued_ + (continues ? weight : 0);
  // On video about nine in ten carry a track on, at one frame a second half, and on frames many
  // seconds apart hardly any.
  continuity_ = std::clamp((continued_ / (noted_ + 1e-9F) - 0.2F) / 0.25F, 0.0F, 1.0F);
}

Matrix2 MotionPrior::pace() const {
  // Much of what looks like a change of distance is the jitter of the foot.
  return Matrix2::diagonal(std::max(pace_.x, 0.15F), 0.4F * std::max(pace_.y, 0.03F));
}

Motion::Motion(const Measurement& first, const MotionPrior& prior)
    : foot_(first.seen.foot_box.foot),
      foot_foot_(first.noise),
      velocity_velocity_(0.42F * square(first.seen.foot_box.size()) * prior.pace()),
      width_(first.seen.foot_box.width),
      height_(first.seen.foot_box.height),
      height_variance_(first.height_noise),
      shape_variance_(first.shape_noise) {}

// The growth of the velocity's covariance in a second. Fast objects turn harder than slow ones.
Matrix2 Motion::acceleration(const MotionPrior& prior) const {
  const Matrix2 own = Matrix2::diagonal(square(velocity_.x), square(velocity_.y));
  return 0.049F * square(foot_box().size()) * prior.pace() + 0.057F * own;
}

Matrix2 Motion::covariance(float offset, const MotionPrior& prior) const {
  if (offset == 0) return foot_foot_;
  return foot_foot_ + offset * (foot_velocity_ + foot_velocity_.transposed()) +
         square(offset) * (velocity_velocity_ + magnitude(offset) / 3 * acceleration(prior));
}

void Motion::move(Point step, const MotionPrior& prior) {
  foot_ = foot_ + step;
  const float scale = std::clamp(1 + prior.growth() * step.y / height_, 0.7F, 1.4F);
  width_ *= scale;
  height_ *= scale;
}

void Motion::advance(float seconds, const MotionPrior& prior) {
  const Matrix2 noise = seconds * acceleration(prior);
  foot_foot_ = covariance(seconds, prior);
  foot_velocity_ = foot_velocity_ + seconds * (velocity_velocity_ + 0.5F * noise);
  velocity_velocity_ = velocity_velocity_ + noise;
  move(seconds * velocity_, prior);
  velocity_ = 1 / (1 + kDrag * seconds) * velocity_;
  // An object that moves up or down the frame changes its distance.
  height_variance_ += seconds * (square(0.036F) + 0.05F * square(velocity_.y / height_));
  shape_variance_ += seconds * square(0.14F);
}

void Motion::rest(const FootBox& foot_box) {
  pull(foot_box, 1);
  velocity_ = {};
}

void Motion::pull(const FootBox& foot_box, float share) {
  const FootBox moved = this->foot_box().towards(foot_box, share);
  foot_ = moved.foot;
  width_ = moved.width;
  height_ = moved.height;
}

float Motion::size_distance(const Measurement& measurement) const {
  const SizeError error = size_error(measurement.seen.foot_box, foot_box());
  return square(error.height) / (height_variance_ + measurement.height_noise) +
         square(error.shape) / (shape_variance_ + measurement.shape_noise);
}

void Motion::correct(const Measurement& measurement, float offset, const MotionPrior& prior) {
  const Matrix2 precision = tidy(covariance(offset, prior) + measurement.noise).inverse();
  const Matrix2 with_foot = foot_foot_ + offset * foot_velocity_;
  const Matrix2 with_velocity = foot_velocity_.transposed() + offset * velocity_velocity_;
  const Matrix2 foot_gain = with_foot * precision, velocity_gain = with_velocity * precision;
  const Point error = measurement.seen.foot_box.foot - foot_box(offset).foot;
  move(foot_gain * error, prior);
  velocity_ = velocity_ + velocity_gain * error;
  foot_foot_ = tidy(foot_foot_ - foot_gain * with_foot.transposed());
  foot_velocity_ = foot_velocity_ - foot_gain * with_velocity.transposed();
  velocity_velocity_ = tidy(velocity_velocity_ - velocity_gain * with_velocity.transposed());

  const SizeError size = size_error(measurement.seen.foot_box, foot_box());
  const float height_gain = height_variance_ / (height_variance_ + measurement.height_noise);
  const float shape_gain = shape_variance_ / (shape_variance_ + measurement.shape_noise);
  height_ *= fast_exponential(height_gain * size.height);
  width_ *= fast_exponential(height_gain * size.height + shape_gain * size.shape);
  height_variance_ *= 1 - height_gain;
  shape_variance_ *= 1 - shape_gain;
}

}  // namespace ocelli::fusion
