// The part of Track that turns the cameras' votes into a score.
//
// Each camera votes once. My vote, as odds, is raised by a prior for an object that I miss, and
// each peer's multiplies that by a likelihood ratio. So a score is my own if no peer agrees, and
// two faint boxes in one place count for more than their sum.
#include "core/fusion/tracking/track.h"

namespace ocelli::fusion {
namespace {

constexpr float kDoubling = 0.2F;  // the odds of a peer's vote that doubles mine
constexpr float kMissed = 0.2F;    // the prior odds
constexpr float kMemory = 25;      // seconds, over which a still object's votes are averaged

float odds(float probability) { return probability / (1.001F - probability); }

}  // namespace

float Track::peer_support(const Measurement& measured) const {
  const FootBox& seen = measured.seen.foot_box;
  const float bulk = std::max(anchor_.bulk(), seen.bulk());
  // A vehicle's centre is the same point from every side, which its foot is not.
  Point error = 1 / anchor_.height * (seen.foot - anchor_.foot);
  error.y -= 0.5F * bulk * (seen.height / anchor_.height - 1);
  const float distance =
      square(error.x / (0.2F + 0.15F * bulk)) + square(error.y / (0.14F + 0.14F * bulk)) +
      square(fast_logarithm(seen.height / anchor_.height) / (0.21F + 0.07F * bulk));
  return distance < 6 ? measured.seen.score * fast_exponential(-distance / 2) : 0;
}

void Track::set_support(int source, float score) {
  CameraState& camera = cameras_[source];
  camera.set_vote(score);
  camera.age = 0;
  camera.current = true;
}

void Track::overshadow() { score_ *= 0.68F; }

// A vote fades once its camera loses the object, and at once where frames do not follow each other.
float Track::vote_of(int source, const MotionPrior& prior) const {
  const CameraState& camera = cameras_[source];
  if (camera.age == CameraState::kNever) return 0;
  if (camera.current) return camera.vote();
  const float memory = still() ? 0.5F * max_age() : 3.3F;
  return camera.vote() * prior.continuity() * (still() ? 0.8F : 0.6F) *
         fast_exponential(-camera.seconds() / memory);
}

// A still object is judged by its past, as what hides it comes and goes. A vote far above the usual
// is of something new in that place, and stands.
void Track::remember(float seconds, float& own, float& evidence) {
  const float rate =
      still_seconds_ == 0 ? 1 : seconds / (std::min(still_seconds_, kMemory) + seconds);
  usual_power_ += rate * (square(own) - usual_power_);
  usual_evidence_ += rate * (evidence - usual_evidence_);
  if (!still() || !was_mine()) return;
  const float usual = root(usual_power_);
  const float trust = 0.78F * fast_exponential(-cameras_[kOwn].seconds() / (0.4F * max_age()));
  own = std::max(own + trust * (usual - own), own - usual);
  evidence =
      std::max(evidence + 0.87F * (usual_evidence_ - evidence), evidence - 0.6F * usual_evidence_);
}

void Track::rate(float seconds, const MotionPrior& prior) {
  // A peer says that a vehicle is there, but hardly what its box is from my side. So it does more
  // for a box of mine than it does for a person's, and less without one.
  const FootBox box = foot_box();
  const float bulk = box.bulk(), gain = (1 + 1.7F * bulk) / kDoubling;
  const float prior_odds = kMissed * (1 - 0.92F * bulk);

  float ratio = 1;
  for (int source = kOwn + 1; source < kSources; ++source)
    ratio *= 1 + gain * odds(vote_of(source, prior));
  float own = vote_of(kOwn, prior), evidence = fast_logarithm(ratio);
  remember(seconds, own, evidence);
  const float total =
      std::max((odds(own) + prior_odds) * fast_exponential(evidence) - prior_odds, 0.0F);

  // A newcomer is suspect only where true objects are seldom new.
  const float newness = std::max(1 - 0.29F * support_, 0.0F);
  score_ = total / (1 + total) * (1 - 0.77F * newness * prior.continuity());
  if (cameras_[kOwn].current) return;

  // It also has to be where the box says.
  const Matrix2 covariance = motion_.covariance(0, {});
  const float error = covariance.xx / square(box.width) + covariance.yy / square(box.height);
  if (!still()) score_ /= 1 + error / square(0.6F);
  score_ *= 0.8F * (was_mine() ? 1 : 1 - 0.6F * bulk);
}

}  // namespace ocelli::fusion
