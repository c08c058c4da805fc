#include "core/fusion/tracking/track.h"

namespace ocelli::fusion {
namespace {

// Seconds.
constexpr float kStillAfter = 7.0F;
constexpr float kSettledAfter = 2;
constexpr float kPatience = 3.5F;
constexpr float kMostPatience = 60;

constexpr float kGate = 25;  // a squared Mahalanobis distance
// A dearer match is likelier to be another object.
constexpr float kNewObjectCost = 4.4F, kNewPeerObjectCost = 1.9F;
constexpr float kSamePlace = 0.55F;

uint8_t tag_of(ObjectId id) { return id == 0 ? 0 : 1 + id % 127; }

// A box that the frame cuts is only part of the object. Gives it the size that is expected.
Figure complete(const Figure& seen, const Figure& expected, const View& view) {
  Box box = seen.box();
  const Box inner = view.interior();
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

Track::Track(const Measurement& first, int source, ObjectId id, const Habits& habits)
    : motion_(first, habits), anchor_(first.mark.figure), id_(id), label_(first.mark.label) {
  if (first.mark.settled) age_ = kSettledAfter;
  vote(first.mark, source, habits);
  score_ = witnesses_[source].vote();
}

bool Track::pinned(const Habits& habits) const {
  return !habits.can_follow() && still() && witnesses_[kOwn].seconds() < patience();
}

bool Track::still() const { return still_seconds_ >= kStillAfter; }
bool Track::settled() const { return age_ >= kSettledAfter; }

float Track::patience() const {
  return std::clamp(still_seconds_, confirmed() || settled() ? kPatience : 0.85F, kMostPatience);
}

bool Track::alive() const { return seen_by() != 0 || unseen_seconds() < patience(); }

uint32_t Track::seen_by() const {
  uint32_t bits = 0;
  for (int source = 0; source < kSources; ++source) {
    if (witnesses_[source].current) bits |= 1U << source;
  }
  return bits;
}

float Track::unseen_seconds() const {
  uint16_t age = Witness::kNever;
  for (const Witness& witness : witnesses_) age = std::min(age, witness.age);
  return 0.001F * age;
}

void Track::advance(float seconds, const Habits& habits) {
  if ((still() && unseen_seconds() > 0) || pinned(habits)) {
    motion_.rest(anchor_);
  } else {
    motion_.advance(seconds, habits);
  }
  if (unseen_seconds() > 0 && !still()) support_ *= exponential(-seconds / 1.8F);
  const int32_t milliseconds = quantise(1000 * seconds, 1, Witness::kNever);
  for (Witness& witness : witnesses_) {
    witness.age = std::min<int32_t>(witness.age + milliseconds, Witness::kNever);
  }
}

float Track::cost(const Measurement& measurement, int source, float offset,
                  const Habits& habits) const {
  const Mark& mark = measurement.mark;
  const bool is_own = source == kOwn;
  const float weakness = -2.4F * logarithm(mark.score);  // surer boxes choose first
  // Without motion to go by, a box in the same place comes before any other match.
  if (is_own && !habits.can_follow() && was_mine()) {
    const float overlap = iou(mark.figure.box(), anchor_.box());
    if (overlap > kSamePlace) return weakness - 7.5F * overlap - (still() ? 13.5F : 10);
    if (pinned(habits)) return kNoMatch;
  }

  const Figure expected = motion_.figure(offset);
  const float slack = mark.cut && is_own ? 4.0F : 1.0F;
  const Matrix2 covariance = motion_.covariance(offset, habits) + slack * measurement.noise;
  float distance = covariance.inverse().form(mark.figure.foot - expected.foot);
  // Detectors err more often by a lot than a Gaussian would.
  if (!(distance < kGate)) {
    if (iou(mark.figure.box(), expected.box()) < 0.45F) return kNoMatch;
    distance = kGate;
  }
  if (mark.figure.height > 2 * expected.height || expected.height > 2.5F * mark.figure.height)
    return kNoMatch;
  const float mismatch = std::min(motion_.size_distance(measurement) / slack, 10.0F);
  float cost = distance + (is_own ? 1 : 1.4F) * mismatch +
               0.86F * logarithm(covariance.determinant() / square(square(expected.size())));

  // A sure box belongs with a sure track, not the clutter near it.
  uint8_t best = 1;
  uint16_t age = Witness::kNever;
  for (const Witness& other : witnesses_) {
    best = std::max(best, other.score);
    age = std::min(age, other.age);
  }
  const float sureness = square(best * (1.0F / 255)) / mark.score, unseen = 0.001F * age;
  if (sureness < 1) cost -= (is_own ? 2.5F : 5.8F) * logarithm(sureness);
  if (!confirmed()) cost += 3.6F;
  // Objects are hidden in spells, so whoever saw it last time most likely sees it now.
  if (witnesses_[source].current) cost -= is_own ? 7 : 2;
  if (mark.id != 0 && mark.id == id_) cost -= 1.6F;
  if (mark.id != 0 && tag_of(mark.id) == witnesses_[source].tag) cost -= 3.3F;
  cost += 0.37F * std::min(unseen, 4.0F);

  // The cost grows with the gate, and so with the gap, through no fault of the match.
  const float continuity = habits.continuity();
  const float limit = (is_own ? kNewObjectCost : kNewPeerObjectCost + 3.5F * (1 - continuity)) +
                      continuity * std::clamp(2 * unseen - 0.5F, 0.0F, 1.0F);
  return cost < limit ? cost + weakness : kNoMatch;
}

bool Track::stays(const Mark& own) const {
  return still() || (still_seconds_ + witnesses_[kOwn].seconds() > 0.9F &&
                     iou(own.figure.box(), anchor_.box()) > 0.5F);
}

bool Track::foresees(const Mark& own) const {
  return witnesses_[kOwn].vote() > 0.4F * own.score && iou(own.figure.box(), figure().box()) > 0.3F;
}

void Track::vote(const Mark& mark, int source, const Habits& habits) {
  Witness& witness = witnesses_[source];
  const float kept = witness.age == Witness::kNever
                         ? 0
                         : habits.continuity() * (1 - std::clamp(witness.seconds(), 0.37F, 0.65F));
  back(source, mark.score + kept * (witness.vote() - mark.score));
  witness.tag = tag_of(mark.id);
  support_ = std::min(support_ + 1, 5.0F);
}

void Track::correct(Measurement measurement, int source, float offset, const Habits& habits,
                    const View& view) {
  Mark& mark = measurement.mark;
  if (source == kOwn && mark.cut) mark.figure = complete(mark.figure, motion_.figure(), view);
  bool moves = true;
  if (source != kOwn && witnesses_[kOwn].current) {
    // A peer errs about one object in the same way for a while, which averaging does not cure. From
    // its side a vehicle is another shape altogether.
    measurement.noise = 2.1F * measurement.noise;
    moves = motion_.figure().bulk() < 0.2F;
    // A box that only grazes mine may well be of something else.
    mark.score *=
        std::min(square(iou(mark.figure.box(), motion_.figure(offset).box()) / 0.6F), 1.0F);
  }
  // Nobody knows better than I do where a parked object is in my view.
  if (source != kOwn && ((still() && mark.still && was_mine()) || pinned(habits))) moves = false;
  if (moves) motion_.correct(measurement, offset, habits);
  // Where frames do not follow each other, the past is of some other object.
  if (source == kOwn) motion_.pull(mark.figure, 1 - habits.continuity());
  vote(mark, source, habits);
}

void Track::settle(float seconds, const Habits& habits) {
  if (unseen_seconds() == 0) {
    age_ = std::min(age_ + seconds, 3600.0F);
    if (!pinned(habits) || witnesses_[kOwn].current) follow_anchor(seconds, habits);
  }
  rate(seconds, habits);
}

void Track::follow_anchor(float seconds, const Habits& habits) {
  // The longer it has stood, the likelier a changed box is a partly hidden one.
  const Figure now = motion_.figure();
  const float limit =
      habits.can_follow() ? std::max(0.7F - 0.01F * still_seconds_, 0.55F) : kSamePlace;
  if (iou(now.box(), anchor_.box()) > limit) {
    strays_ = 0;
    still_seconds_ = std::min(still_seconds_ + seconds, kMostPatience);
    // My surest boxes are the best placed.
    const Witness& own = witnesses_[kOwn];
    const float weight = seconds * (own.current ? square(own.vote()) / (usual_power_ + 1e-6F) : 1);
    anchor_ = anchor_.towards(now, weight / (std::min(still_seconds_, 15.0F) + weight + 1e-3F));
  } else if (++strays_ > (still_seconds_ > 20 ? 2 : 0)) {
    anchor_ = now;
    still_seconds_ = 0;
    strays_ = 0;
  }
}

// Every camera applies the same order, settled before new and then the lower number, so they agree.
bool Track::yields_to(const Mark& peer) {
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
    const Witness& other = twin.witnesses_[source];
    if (other.age < witnesses_[source].age) witnesses_[source] = other;
  }
  support_ = std::max(support_, twin.support_);
  score_ = std::max(score_, twin.score_);
  if (twin.age_ > age_) {
    age_ = twin.age_;
    id_ = twin.id_;
  }
}

}  // namespace ocelli::fusion
