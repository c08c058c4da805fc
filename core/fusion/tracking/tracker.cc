#include "core/fusion/tracking/tracker.h"

namespace ocelli::fusion {

void Tracker::advance(float seconds) {
  for (Track& track : live()) {
    track.advance(seconds, prior(track.label()));
  }
  for (size_t i = size_; i-- > 0;) {
    // A slow camera's objects may be where they were, but after this long a gap nothing is assumed.
    if (tracks_[i].unseen_seconds() > 65) remove(i);
  }
}

// Cheapest pair first, among each measurement's few best tracks.
void Tracker::match(int source, Span<const Measurement> measured, float offset, int8_t* assigned,
                    uint8_t* peer_support) const {
  constexpr int kChoices = 3;
  // A circle around each track that its measurement's foot cannot be outside, but for its own
  // noise.
  constexpr float kRadiusStep = 1.0F / 4096;  // the stack is at its deepest here
  Point centres[kMaxTracks];
  uint16_t radii[kMaxTracks];
  for (size_t t = 0; t < size_; ++t) {
    const Motion& motion = tracks_[t].motion();
    const Matrix2 covariance = motion.covariance(offset, prior(tracks_[t].label()));
    const float radius = 3 * root(covariance.xx + covariance.yy) + 0.3F * motion.foot_box().size();
    centres[t] = motion.foot_box(offset).foot;
    radii[t] = quantise(radius / kRadiusStep, 0, UINT16_MAX);
  }

  uint32_t pairs[kMaxSharedDetections * kChoices];  // cost, measurement, track: they sort by cost
  size_t count = 0;
  for (size_t m = 0; m < measured.size(); ++m) {
    const Measurement& measurement = measured[m];
    const float radius = 4 * root(measurement.noise.xx + measurement.noise.yy);
    uint32_t* const choices = pairs + count;
    int chosen = 0;
    for (size_t t = 0; t < size_; ++t) {
      const Point d = measurement.seen.foot_box.foot - centres[t];
      if (dot(d, d) > square(radius + kRadiusStep * radii[t])) continue;
      const Track& track = tracks_[t];
      if (track.label() != measurement.seen.label) continue;
      const MotionPrior& kind = prior(track.label());
      if (source != kOwn && track.pinned(kind))
        peer_support[t] = std::max<int32_t>(
            peer_support[t], quantise(255 * track.peer_support(measurement), 0, 255));
      const float cost = track.cost(measurement, source, offset, kind);
      if (cost == Track::kNoMatch) continue;
      const uint32_t pair = quantise(256 * (cost + 64), 0, 0x7FFF) << 16 | m << 8 | t;
      if (chosen < kChoices) {
        choices[chosen++] = pair;
      } else {
        uint32_t* const worst = std::max_element(choices, choices + kChoices);
        *worst = std::min(*worst, pair);
      }
    }
    count += chosen;
    assigned[m] = kUntracked;
  }

  std::sort(pairs, pairs + count);
  static_assert(kMaxTracks <= 64);
  uint64_t taken = 0;
  for (const uint32_t pair : Span<uint32_t>(pairs, count)) {
    const uint8_t m = pair >> 8, t = pair;
    if (assigned[m] != kUntracked || (taken >> t & 1) != 0) continue;
    assigned[m] = static_cast<int8_t>(t);
    taken |= uint64_t{1} << t;
  }
}

Track* Tracker::find(ObjectId id) {
  for (Track& track : live()) {
    if (track.id() == id) return &track;
  }
  return nullptr;
}

ObjectId Tracker::fresh_id() {
  do {
    next_id_ = next_id_ % kMaxObjectId + 1;
  } while (find(next_id_));
  return next_id_;
}

int8_t Tracker::start(const Measurement& measurement, int source) {
  size_t index = size_;
  if (size_ < kMaxTracks) {
    ++size_;
  } else {
    // Replace the weakest that this frame has not used. A faint box does not displace a hidden
    // object.
    float weakest = 0.6F * measurement.seen.score;
    for (size_t t = 0; t < size_; ++t) {
      const float score = tracks_[t].score();
      if (score < weakest && (tracks_[t].seen_by() & (1U << kOwn | 1U << source)) == 0) {
        weakest = score;
        index = t;
      }
    }
    if (index == size_) return kUntracked;
  }
  tracks_[index] = {};
  const ObjectId id = measurement.seen.id;
  tracks_[index] = Track(measurement, source, id != 0 && !find(id) ? id : fresh_id(),
                         prior(measurement.seen.label));
  return static_cast<int8_t>(index);
}

void Tracker::observe(int source, Span<const Measurement> measured, float offset,
                      const ImagePlane& plane, int8_t* assigned) {
  uint8_t peer_support[kMaxTracks] = {};
  match(source, measured, offset, assigned, peer_support);
  expire(source);
  for (size_t m = 0; m < measured.size(); ++m) {
    const NormalisedDetection& seen = measured[m].seen;
    if (source == kOwn && (assigned[m] == kUntracked || !tracks_[assigned[m]].stays(seen))) {
      priors_[seen.label % kPriors].note(
          seen.score, assigned[m] != kUntracked && tracks_[assigned[m]].gates(seen));
    }
    if (assigned[m] == kUntracked) continue;
    Track& track = tracks_[assigned[m]];
    track.correct(measured[m], source, offset, prior(seen.label), plane);
    if (!track.yields_to(seen)) continue;
    // The name may be held by a track that lost the object. It is never taken from one that has it.
    Track* const holder = find(seen.id);
    if (holder && holder->seen_by() != 0) continue;
    if (holder) holder->rename(fresh_id());
    track.rename(seen.id);
  }
  for (size_t t = 0; t < size_; ++t) {
    if (peer_support[t] > 0) tracks_[t].set_support(source, peer_support[t] * (1.0F / 255));
  }
  for (size_t m = 0; m < measured.size(); ++m) {
    if (assigned[m] == kUntracked) assigned[m] = start(measured[m], source);
  }
}

// Two tracks in one place are one object, unless some camera sees both. Of two that only overlap,
// the less likely may be a second box on one object.
void Tracker::join_twins() {
  Box boxes[kMaxTracks];
  bool shadowed[kMaxTracks] = {};
  for (size_t t = 0; t < size_; ++t) boxes[t] = tracks_[t].foot_box().box();
  for (size_t a = size_; a-- > 0;) {
    for (size_t b = 0; b < a; ++b) {
      const float overlap = iou(boxes[a], boxes[b]);
      Track &first = tracks_[a], &second = tracks_[b];
      if (overlap < 0.3F || first.label() != second.label()) continue;
      // Objects that are followed prove themselves distinct by their motion.
      if (overlap > 0.55F || !prior(first.label()).can_follow())
        shadowed[first.score() < second.score() ? a : b] = true;
      if (overlap < 0.73F || (first.seen_by() & second.seen_by()) != 0) continue;
      // One that passes behind another is not the same. It is known by its history and its course.
      const Point drift = first.motion().velocity() - second.motion().velocity();
      if (first.confirmed() && second.confirmed() &&
          (dot(drift, drift) > square(0.29F * first.foot_box().size()) ||
           magnitude(boxes[a].y2 - boxes[b].y2) > 0.12F * boxes[a].height())) {
        continue;
      }
      const bool keep_first =
          (first.seen_by() & 1U << kOwn) != 0 ||
          ((second.seen_by() & 1U << kOwn) == 0 && first.score() > second.score());
      if (keep_first) std::swap(first, second);
      second.absorb(first);
      boxes[b] = second.foot_box().box();
      shadowed[b] = false;
      shadowed[a] = shadowed[size_ - 1];
      remove(a);
      break;
    }
  }
  for (size_t t = 0; t < size_; ++t)
    if (shadowed[t]) tracks_[t].overshadow();
}

void Tracker::settle(float seconds, const ImagePlane& plane) {
  for (size_t i = size_; i-- > 0;) {
    Track& track = tracks_[i];
    track.settle(seconds, prior(track.label()));
    const FootBox foot_box = track.foot_box();
    if (!track.alive() ||
        (track.seen_by() == 0 && !(overlap_area(foot_box.box(), plane.bounds()) > 0))) {
      remove(i);
    } else if (track.confirmed() && !track.still() && (track.seen_by() & 1U << kOwn) != 0) {
      priors_[track.label() % kPriors].learn(foot_box, track.motion().velocity(), seconds);
    }
  }
  join_twins();
}

void Tracker::expire(int source) {
  for (Track& track : live()) track.miss(source);
}

void Tracker::forget(int source) {
  for (Track& track : live()) track.forget(source);
}

}  // namespace ocelli::fusion
