#include "core/fusion/calibration/transfer.h"

namespace ocelli::fusion {
namespace {

constexpr float kOffsetUnit = 1.0F / 4096;
constexpr float kHeightNoise = square(0.12F), kShapeNoise = square(0.25F);
constexpr float kMemory = 500;    // samples
constexpr float kLagSeconds = 7;  // the memory for the lag

float log_shape(const FootBox& foot_box) {
  return fast_logarithm(foot_box.width / foot_box.height);
}

struct Features {
  float values[4];
  explicit Features(const Projection& projection)
      : values{1, projection.source.x, projection.source.y, log_shape(projection.foot_box)} {}
};

}  // namespace

const Transfer::ClassModel& Transfer::model_of(int label) const {
  static constexpr ClassModel kUnknown;
  for (const ClassModel& model : classes_) {
    if (model.label == label) return model;
  }
  return kUnknown;
}

template <typename Visit>
void Transfer::around(const ImagePlane& plane, Point foot, const Visit& visit) {
  const Point p = Grid::position(plane, foot) - Point{0.5F, 0.5F};
  const int column = quantise(p.x - 0.5F, 0, Grid::kColumns - 2);
  const int row = quantise(p.y - 0.5F, 0, Grid::kRows - 2);
  const float u = std::clamp(p.x - column, 0.0F, 1.0F), v = std::clamp(p.y - row, 0.0F, 1.0F);
  for (int i = 0; i < 4; ++i) {
    visit((row + i / 2) * Grid::kColumns + column + i % 2,
          (i % 2 != 0 ? u : 1 - u) * (i / 2 != 0 ? v : 1 - v));
  }
}

Measurement Transfer::apply(const NormalisedDetection& peer, const Projection& projection,
                            const ImagePlane& theirs) const {
  const ClassModel& model = model_of(peer.label);
  const Features features(projection);
  float change[4] = {};
  for (int k = 0; k < 4; ++k) {
    for (int i = 0; i < 4; ++i) change[k] += model.coefficients[k][i] * features.values[i];
    change[k] = std::clamp(change[k], -1.5F, 1.5F);
  }
  Point offset = {change[0], change[1]};
  around(theirs, projection.source, [&](int cell, float share) {
    offset = offset + share * kOffsetUnit * Point{1.0F * offsets_[cell].x, 1.0F * offsets_[cell].y};
  });

  const FootBox& foot_box = projection.foot_box;
  Measurement result = {peer, {}};
  result.seen.foot_box = {foot_box.foot + foot_box.height * offset,
                          foot_box.width * fast_exponential(change[2] + change[3]),
                          foot_box.height * fast_exponential(change[2])};
  const Matrix2 scale = Matrix2::diagonal(root(model.variances[0]), root(model.variances[1]));
  const float cut = peer.cut ? 6.0F : 1;
  result.noise =
      cut * scale * (projection.jitter + 0.7F * foot_box.misfit()) * scale + projection.doubt;
  result.height_noise = cut * model.variances[2] * kHeightNoise;
  result.shape_noise = cut * model.variances[3] * kShapeNoise;
  return result;
}

void Transfer::learn(const NormalisedDetection& peer, const Projection& projection,
                     const ImagePlane& theirs, const FootBox& own, Point velocity, float weight) {
  ClassModel* model = classes_;
  for (ClassModel& other : classes_) {
    if (model->label != peer.label &&
        (other.label == peer.label || other.samples() < model->samples())) {
      model = &other;
    }
  }
  if (model->label != peer.label) {  // wear down the rarest class, and then take its place
    if (model->samples() > 2 * weight) {
      model->normal.scale(1 - weight / model->samples());
      return;
    }
    *model = {};
    model->label = peer.label;
  }

  const FootBox& foot_box = projection.foot_box;
  const FootBox expected = apply(peer, projection, theirs).seen.foot_box;
  const Matrix2 noise = projection.noise();
  const Point error = own.foot - lag() * velocity - expected.foot;
  const float errors[4] = {error.x / foot_box.height, error.y / foot_box.height,
                           fast_logarithm(own.height / expected.height),
                           log_shape(own) - log_shape(expected)};
  const float surprises[4] = {square(error.x) / noise.xx, square(error.y) / noise.yy,
                              square(errors[2]) / kHeightNoise, square(errors[3]) / kShapeNoise};
  const float rate = weight * std::max(1 / (model->samples() + 8), 0.01F);
  for (int k = 0; k < 4; ++k) {
    float& variance = model->variances[k];
    variance = std::max(variance + rate * (std::min(surprises[k], 9 * variance) - variance), 0.05F);
  }
  weight /= 1 + (surprises[0] / model->variances[0] + surprises[1] / model->variances[1]) / 8;

  const Point pull = weight * (noise.inverse() * velocity);
  lag_moment_ += dot(pull, own.foot - expected.foot);
  lag_weight_ += dot(pull, velocity);

  Features gain(projection);
  model->normal.scale(1 - weight / kMemory);
  model->normal.add_outer(gain.values, weight);
  Symmetric<4> damped = model->normal;
  damped.add_diagonal(0.3F);
  Cholesky<4>(damped).solve(gain.values);
  for (int k = 0; k < 4; ++k) {
    for (int i = 0; i < 4; ++i) model->coefficients[k][i] += weight * errors[k] * gain.values[i];
  }

  // A bulky object's offset is its own, not the ground's.
  const Point step = weight * (1 - foot_box.bulk()) / (foot_box.height * kOffsetUnit) * error;
  around(theirs, projection.source, [&](int cell, float share) {
    const float part = share / (visits_[cell] + 8.0F);
    offsets_[cell].x = quantise(offsets_[cell].x + part * step.x, -4096, 4096);
    offsets_[cell].y = quantise(offsets_[cell].y + part * step.y, -4096, 4096);
    if (share * weight > 0.1F && visits_[cell] < 40) ++visits_[cell];
  });
}

void Transfer::note(const NormalisedDetection& peer, bool confirmed) {
  for (ClassModel& model : classes_) {
    if (model.label != peer.label) continue;
    model.confirmed += 0.02F * square(peer.score) * ((confirmed ? 1 : 0) - model.confirmed);
  }
}

float Transfer::record(int label) const {
  // I miss many true boxes myself, so confirming three in ten is a full record.
  return std::clamp(model_of(label).confirmed / 0.3F, 0.25F, 1.0F);
}

void Transfer::age(float seconds) {
  // Cameras drop frames and streams buffer, so the lag drifts. It is kept, but trusted less.
  const float value = lag();
  lag_weight_ *= fast_exponential(-seconds / kLagSeconds);
  lag_moment_ = value * (lag_weight_ + kLagPrior);
}

}  // namespace ocelli::fusion
