#include "core/fusion/tracking/track.h"

namespace ocelli::fusion {
namespace {

// Seconds.
constexpr float kStillAfter = 7.0F;
constexpr float kSettledAfter = 2;
constexpr float kMaxAge = 3.5F;
constexpr float kLongestMaxAge = 60;

constexpr float kGate = 25;  // a squared Mahalanobis distance
// A match that costs more than this is rejected, and the box starts a new track.
constexpr float kNewObjectCost = 4.4F, kNewPeerObjectCost = 1.9F;
constexpr float kSamePlace = 0.55F;

uint8_t tag_of(ObjectId id) { return id == 0 ? 0 : 1 + id % 127; }

// A box that the frame cuts is only part of the object. Gives it the size that is expected.
FootBox complete(const FootBox& partial, const FootBox& expected, const ImagePlane& plane) {
  Box box = partial.box();
  const Box inner = plane.interior();
  if (box.y2 > inner.y2) {
    box.y2 = std::max(box.y2, box.y1 + expected.height);
  } else if (box.y1 < inner.y1) {
    box.y1 = std::min(box.y1, box.y2 - expected.height);
  }
  if (box.x2 > inner.x2) {
    box.x2 = std::max(box.x2, box.x1 + expected.width);
  } else if (box.x1 < inner.x1) {
    box.x1 = std::min(box.x1, box.x2 - expected.width);
  }
  return {{box.centre_x(), box.y2}, box.width(), box.height()};
}

}  // namespace

Track::Track(const Measurement& first, int source, ObjectId id, const MotionPrior& prior)
    : motion_(first, prior), anchor_(first.seen.foot_box), id_(id), label_(first.seen.label) {
  if (first.seen.settled) age_ = kSettledAfter;
  vote(first.seen, source, prior);
  score_ = cameras_[source].vote();
}

bool Track::pinned(const MotionPrior& prior) const {
  return !prior.can_follow() && still() && cameras_[kOwn].seconds() < max_age();
}

bool Track::still() const { return still_seconds_ >= kStillAfter; }
bool Track::settled() const { return age_ >= kSettledAfter; }

float Track::max_age() const {
  return std::clamp(still_seconds_, confirmed() || settled() ? kMaxAge : 0.85F, kLongestMaxAge);
}

bool Track::alive() const { return seen_by() != 0 || unseen_seconds() < max_age(); }

uint32_t Track::seen_by() const {
  uint32_t bits = 0;
  for (int source = 0; source < kSources; ++source) {
    if (cameras_[source].current) bits |= 1U << source;
  }
  return bits;
}

float Track::unseen_seconds() const {
  uint16_t age = CameraState::kNever;
  for (const CameraState& camera : cameras_) age = std::min(age, camera.age);
  return 0.001F * age;
}

void Track::advance(float seconds, const MotionPrior& prior) {
  if ((still() && unseen_seconds() > 0) || pinned(prior)) {
    motion_.rest(anchor_);
  } else {
    motion_.advance(seconds, prior);
  }
  if (unseen_seconds() > 0 && !still()) support_ *= fast_exponential(-seconds / 1.8F);
  const int32_t milliseconds = quantise(1000 * seconds, 1, CameraState::kNever);
  for (CameraState& camera : cameras_) {
    camera.age = std::min<int32_t>(camera.age + milliseconds, CameraState::kNever);
  }
}

float Track::cost(const Measurement& measured, int source, float offset,
                  const MotionPrior& prior) const {
  const NormalisedDetection& seen = measured.seen;
  const bool is_own = source == kOwn;
  const float weakness = -2.4F * fast_logarithm(seen.score);  // surer boxes choose first
  // Without motion to go by, a box in the same place comes before any other match.
  if (is_own && !prior.can_follow() && was_mine()) {
    const float overlap = iou(seen.foot_box.box(), anchor_.box());
    if (overlap > kSamePlace) return weakness - 7.5F * overlap - (still() ? 13.5F : 10);
    if (pinned(prior)) return kNoMatch;
  }

  const FootBox expected = motion_.foot_box(offset);
  const float slack = seen.cut && is_own ? 4.0F : 1.0F;
  const Matrix2 covariance = motion_.covariance(offset, prior) + slack * measured.noise;
  float distance = covariance.inverse().form(seen.foot_box.foot - expected.foot);
  // Detectors err more often by a lot than a Gaussian would.
  if (!(distance < kGate)) {
    if (iou(seen.foot_box.box(), expected.box()) < 0.45F) return kNoMatch;
    distance = kGate;
  }
  if (seen.foot_box.height > 2 * expected.height || expected.height > 2.5F * seen.foot_box.height)
    return kNoMatch;
  const float mismatch = std::min(motion_.size_distance(measured) / slack, 10.0F);
  float cost = distance + (is_own ? 1 : 1.4F) * mismatch +
               0.86F * fast_logarithm(covariance.determinant() / square(square(expected.size())));

  // A sure box belongs with a sure track, not the clutter near it.
  uint8_t best = 1;
  uint16_t age = CameraState::kNever;
  for (const CameraState& other : cameras_) {
    best = std::max(best, other.score);
    age = std::min(age, other.age);
  }
  const float sureness = square(best * (1.0F / 255)) / seen.score, unseen = 0.001F * age;
  if (sureness < 1) cost -= (is_own ? 2.5F : 5.8F) * fast_logarithm(sureness);
  if (!confirmed()) cost += 3.6F;
  // Objects are hidden in spells, so whoever saw it last time most likely sees it now.
  if (cameras_[source].current) cost -= is_own ? 7 : 2;
  if (seen.id != 0 && seen.id == id_) cost -= 1.6F;
  if (seen.id != 0 && tag_of(seen.id) == cameras_[source].tag) cost -= 3.3F;
  cost += 0.37F * std::min(unseen, 4.0F);

  // The cost grows with the gate, and so with the gap, through no fault of the match.
  const float continuity = prior.continuity();
  const float limit = (is_own ? kNewObjectCost : kNewPeerObjectCost + 3.5F * (1 - continuity)) +
                      continuity * std::clamp(2 * unseen - 0.5F, 0.0F, 1.0F);
  return cost < limit ? cost + weakness : kNoMatch;
}

bool Track::stays(const NormalisedDetection& own) const {
  return still() || (still_seconds_ + cameras_[kOwn].seconds() > 0.9F &&
                     iou(own.foot_box.box(), anchor_.box()) > 0.5F);
}

bool Track::gates(const NormalisedDetection& own) const {
  return cameras_[kOwn].vote() > 0.4F * own.score &&
         iou(own.foot_box.box(), foot_box().box()) > 0.3F;
}

void Track::vote(const NormalisedDetection& seen, int source, const MotionPrior& prior) {
  CameraState& camera = cameras_[source];
  const float kept = camera.age == CameraState::kNever
                         ? 0
                         : prior.continuity() * (1 - std::clamp(camera.seconds(), 0.37F, 0.65F));
  set_support(source, seen.score + kept * (camera.vote() - seen.score));
  camera.tag = tag_of(seen.id);
  support_ = std::min(support_ + 1, 5.0F);
}

void Track::correct(Measurement measured, int source, float offset, const MotionPrior& prior,
                    const ImagePlane& plane) {
  NormalisedDetection& seen = measured.seen;
  if (source == kOwn && seen.cut)
    seen.foot_box = complete(seen.foot_box, motion_.foot_box(), plane);
  bool moves = true;
  if (source != kOwn && cameras_[kOwn].current) {
    // A peer errs about one object in the same way for a while, which averaging does not cure. From
    // its side a vehicle is another shape altogether.
    measured.noise = 2.1F * measured.noise;
    moves = motion_.foot_box().bulk() < 0.2F;
    // A box that only grazes mine may well be of something else.
    seen.score *=
        std::min(square(iou(seen.foot_box.box(), motion_.foot_box(offset).box()) / 0.6F), 1.0F);
  }
  // Nobody knows better than I do where a parked object is in my view.
  if (source != kOwn && ((still() && seen.still && was_mine()) || pinned(prior))) moves = false;
  if (moves) motion_.correct(measured, offset, prior);
  // Where frames do not follow each other, the past is of some other object.
  if (source == kOwn) motion_.pull(seen.foot_box, 1 - prior.continuity());
  vote(seen, source, prior);
}

void Track::settle(float seconds, const MotionPrior& prior) {
  if (unseen_seconds() == 0) {
    age_ = std::min(age_ + seconds, 3600.0F);
    if (!pinned(prior) || cameras_[kOwn].current) follow_anchor(seconds, prior);
  }
  rate(seconds, prior);
}

void Track::follow_anchor(float seconds, const MotionPrior& prior) {
  // The longer it has stood, the likelier a changed box is a partly hidden one.
  const FootBox now = motion_.foot_box();
  const float limit =
      prior.can_follow() ? std::max(0.7F - 0.01F * still_seconds_, 0.55F) : kSamePlace;
  if (iou(now.box(), anchor_.box()) > limit) {
    strays_ = 0;
    still_seconds_ = std::min(still_seconds_ + seconds, kLongestMaxAge);
    // My surest boxes are the best placed.
    const CameraState& own = cameras_[kOwn];
    const float weight = seconds * (own.current ? square(own.vote()) / (usual_power_ + 1e-6F) : 1);
    anchor_ = anchor_.towards(now, weight / (std::min(still_seconds_, 15.0F) + weight + 1e-3F));
  } else if (++strays_ > (still_seconds_ > 20 ? 2 : 0)) {
    anchor_ = now;
    still_seconds_ = 0;
    strays_ = 0;
  }
}

// Every camera applies the same order, settled before new and then the lower number, so they agree.
bool Track::yields_to(const NormalisedDetection& peer) {
  const bool beaten = peer.settled == settled() ? peer.id < id_ : peer.settled;
  if (peer.id == 0 || peer.id == id_ || !beaten) {
    if (peer.id == id_ && dissent_ > 0) --dissent_;
    return false;
  }
  // One wrong match must not rename an object that has a history.
  if (settled() && ++dissent_ < 4) return false;
  dissent_ = 0;
  if (peer.settled) age_ = std::max(age_, kSettledAfter);
  return true;
}

void Track::absorb(const Track& twin) {
  for (int source = 0; source < kSources; ++source) {
    const CameraState& other = twin.cameras_[source];
    if (other.age < cameras_[source].age) cameras_[source] = other;
  }
  support_ = std::max(support_, twin.support_);
  score_ = std::max(score_, twin.score_);
  if (twin.age_ > age_) {
    age_ = twin.age_;
    id_ = twin.id_;
  }
}

}  // namespace ocelli::fusion
