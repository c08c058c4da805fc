#include "core/fusion/tracking/motion.h"

namespace ocelli::fusion {
namespace {

constexpr float kHabitSeconds = 40;  // of watching objects, over which habits are averaged
constexpr float kDrag = 0.05F;       // the share of its speed that an unseen object loses a second

struct SizeError {
  float height, shape;
};

SizeError size_error(const Figure& measured, const Figure& expected) {
  const float height = logarithm(measured.height / expected.height);
  return {height, logarithm(measured.width / expected.width) - height};
}

// Rounding must not let a covariance drift out of shape.
Matrix2 tidy(const Matrix2& m) {
  const float xx = std::max(m.xx, 1e-10F), yy = std::max(m.yy, 1e-10F);
  const float limit = 0.999F * root(xx * yy), xy = std::clamp(m.xy, -limit, limit);
  return {xx, xy, xy, yy};
}

}  // namespace

void Habits::learn(const Figure& figure, Point velocity, float seconds) {
  const float rate = std::min(seconds, 1.0F) / kHabitSeconds;
  const Point speed = 1 / figure.size() * velocity;
  const Point sample = {std::min(square(speed.x), 100.0F), std::min(square(speed.y), 100.0F)};
  pace_ = pace_ + rate * (sample - pace_);

  if (height_ == 0) {
    y_ = figure.foot.y;
    height_ = figure.height;
  }
  const float dy = figure.foot.y - y_, dh = figure.height - height_, slow = rate / 4;
  y_ += slow * dy;
  height_ += slow * dh;
  y_y_ += slow * (dy * dy - y_y_);
  y_height_ += slow * (dy * dh - y_height_);
}

void Habits::note(float score, bool continues) {
  const float weight = square(square(score));
  // Only new evidence displaces old, so a quiet hour of faint false boxes changes little.
  const float kept = 1 - std::min(4 * weight / (noted_ + 1e-9F), 0.005F);
  noted_ = kept * noted_ + weight;
  continued_ = kept * continued_ + (continues ? weight : 0);
  // On video about nine in ten carry a track on, at one frame a second half, and on frames many
  // seconds apart hardly any.
  continuity_ = std::clamp((continued_ / (noted_ + 1e-9F) - 0.2F) / 0.25F, 0.0F, 1.0F);
}

Matrix2 Habits::pace() const {
  // Much of what looks like a change of distance is the jitter of the foot.
  return Matrix2::diagonal(std::max(pace_.x, 0.15F), 0.4F * std::max(pace_.y, 0.03F));
}

Motion::Motion(const Measurement& first, const Habits& habits)
    : foot_(first.mark.figure.foot),
      foot_foot_(first.noise),
      velocity_velocity_(0.42F * square(first.mark.figure.size()) * habits.pace()),
      width_(first.mark.figure.width),
      height_(first.mark.figure.height),
      height_variance_(first.height_noise),
      shape_variance_(first.shape_noise) {}

// The growth of the velocity's covariance in a second. Fast objects turn harder than slow ones.
Matrix2 Motion::acceleration(const Habits& habits) const {
  const Matrix2 own = Matrix2::diagonal(square(velocity_.x), square(velocity_.y));
  return 0.049F * square(figure().size()) * habits.pace() + 0.057F * own;
}

Matrix2 Motion::covariance(float offset, const Habits& habits) const {
  if (offset == 0) return foot_foot_;
  return foot_foot_ + offset * (foot_velocity_ + foot_velocity_.transposed()) +
         square(offset) * (velocity_velocity_ + magnitude(offset) / 3 * acceleration(habits));
}

void Motion::move(Point step, const Habits& habits) {
  foot_ = foot_ + step;
  const float scale = std::clamp(1 + habits.growth() * step.y / height_, 0.7F, 1.4F);
  width_ *= scale;
  height_ *= scale;
}

void Motion::advance(float seconds, const Habits& habits) {
  const Matrix2 noise = seconds * acceleration(habits);
  foot_foot_ = covariance(seconds, habits);
  foot_velocity_ = foot_velocity_ + seconds * (velocity_velocity_ + 0.5F * noise);
  velocity_velocity_ = velocity_velocity_ + noise;
  move(seconds * velocity_, habits);
  velocity_ = 1 / (1 + kDrag * seconds) * velocity_;
  // An object that moves up or down the frame changes its distance.
  height_variance_ += seconds * (square(0.036F) + 0.05F * square(velocity_.y / height_));
  shape_variance_ += seconds * square(0.14F);
}

void Motion::rest(const Figure& figure) {
  pull(figure, 1);
  velocity_ = {};
}

void Motion::pull(const Figure& figure, float share) {
  const Figure moved = this->figure().towards(figure, share);
  foot_ = moved.foot;
  width_ = moved.width;
  height_ = moved.height;
}

float Motion::size_distance(const Measurement& measurement) const {
  const SizeError error = size_error(measurement.mark.figure, figure());
  return square(error.height) / (height_variance_ + measurement.height_noise) +
         square(error.shape) / (shape_variance_ + measurement.shape_noise);
}

void Motion::correct(const Measurement& measurement, float offset, const Habits& habits) {
  const Matrix2 precision = tidy(covariance(offset, habits) + measurement.noise).inverse();
  const Matrix2 with_foot = foot_foot_ + offset * foot_velocity_;
  const Matrix2 with_velocity = foot_velocity_.transposed() + offset * velocity_velocity_;
  const Matrix2 foot_gain = with_foot * precision, velocity_gain = with_velocity * precision;
  const Point error = measurement.mark.figure.foot - figure(offset).foot;
  move(foot_gain * error, habits);
  velocity_ = velocity_ + velocity_gain * error;
  foot_foot_ = tidy(foot_foot_ - foot_gain * with_foot.transposed());
  foot_velocity_ = foot_velocity_ - foot_gain * with_velocity.transposed();
  velocity_velocity_ = tidy(velocity_velocity_ - velocity_gain * with_velocity.transposed());

  const SizeError size = size_error(measurement.mark.figure, figure());
  const float height_gain = height_variance_ / (height_variance_ + measurement.height_noise);
  const float shape_gain = shape_variance_ / (shape_variance_ + measurement.shape_noise);
  height_ *= exponential(height_gain * size.height);
  width_ *= exponential(height_gain * size.height + shape_gain * size.shape);
  height_variance_ *= 1 - height_gain;
  shape_variance_ *= 1 - shape_gain;
}

}  // namespace ocelli::fusion
