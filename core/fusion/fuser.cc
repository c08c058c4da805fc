#include "core/fusion/fuser.h"

namespace ocelli::fusion {
namespace {

constexpr float kLowestScore = 0.01F;   // of an object that I do not see myself
constexpr float kLowestShared = 0.02F;  // of a detection that is worth sending

// What a peer's vote and a detection beyond kMaxSharedDetections count for, beside my own vote.
constexpr float kPeerWeight = 0.55F, kSurplusWeight = 0.6F;

// Cortex-M4 cycles for the work that cannot be put off, measured among 30 objects.
constexpr int32_t kFrameCycles = 240'000, kPeerCycles = 90'000, kBoxCycles = 10'000;
// Enough to test a peer or two, so that a move is noticed however busy the scene.
constexpr int32_t kLeastSpare = 450'000;

// A tracker does best if it allows for a detector's worse boxes: this many times the usual variance
// of the foot, and these of the log height and log shape.
constexpr float kFootNoise = 2.4F, kHeightNoise = square(0.07F), kShapeNoise = square(0.14F);

bool is_valid(const Detection& detection, FrameSize frame) {
  const Box whole = {0, 0, static_cast<float>(frame.width), static_cast<float>(frame.height)};
  const Box& box = detection.box;
  return detection.score > 0 && detection.label >= 0 && detection.label <= INT16_MAX &&
         box.width() < 4 * whole.x2 && box.height() < 4 * whole.y2 && overlap_area(box, whole) > 0;
}

// Adds `item` to the first `count` of `list`, which keeps the best that fit, in order.
template <typename Item, typename Better>
void rank(const Item& item, Span<Item> list, size_t& count, const Better& better) {
  size_t i = count;
  if (count < list.size()) ++count;
  for (; i > 0 && better(item, list[i - 1]); --i) {
    if (i < count) list[i] = list[i - 1];
  }
  if (i < count) list[i] = item;
}

bool outscores(const Detection* a, const Detection* b) {
  return a->score != b->score ? a->score > b->score : a < b;
}

// Returns how many there are.
size_t choose_best(Span<const Detection> detections, FrameSize frame,
                   const Detection* (&best)[kMaxSharedDetections]) {
  size_t count = 0;
  for (const Detection& detection : detections) {
    if (is_valid(detection, frame)) rank<const Detection*>(&detection, best, count, outscores);
  }
  return count;
}

}  // namespace

// Fibonacci hashing spreads the cameras' ranges of identities apart.
Fuser::Fuser(CameraId camera, const FuserOptions& options)
    : camera_(camera), options_(options), tracker_(camera * 0x9E3779B1U >> 12), random_(camera) {}

bool Fuser::meet(CameraId camera, bool overlaps) {
  Neighbour* const neighbour = camera == camera_ ? nullptr : neighbours_.admit(camera, overlaps);
  if (neighbour) neighbour->silent = 0;
  return neighbour != nullptr;
}

bool Fuser::receive(const Observation& observation) {
  if (observation.camera == camera_ || !observation.frame.valid()) return false;
  Neighbour* const neighbour = neighbours_.admit(observation.camera, false);
  if (!neighbour) return false;
  if (neighbour->heard && seconds_between(neighbour->captured, observation.captured) <= 0) {
    return false;
  }
  neighbour->set_frame(observation.frame);
  neighbour->heard = neighbour->unread = true;
  neighbour->silent = 0;
  neighbour->captured = observation.captured;
  neighbour->count = std::min<size_t>(observation.detections.size(), kMaxSharedDetections);
  std::copy_n(observation.detections.begin(), neighbour->count, neighbour->shared);
  return true;
}

void Fuser::set_frame(FrameSize frame) {
  const ImagePlane plane(frame);
  if (plane_.frame().valid() && !plane.same_shape(plane_)) {
    for (Neighbour& neighbour : neighbours_.slots()) neighbour.start_over();
  }
  plane_ = plane;
}

Observation Fuser::see(Millis captured, FrameSize frame, Span<const Detection> detections) {
  if (!fused_) fuse({});
  if (!frame.valid()) return {camera_, captured, frame, {}};
  set_frame(frame);
  // A clock that jumps back is like a gap: nothing can be assumed to have stayed in place.
  interval_ = started_ ? magnitude(seconds_between(now_, captured)) : 0;
  started_ = true;
  fused_ = false;
  now_ = captured;
  neighbours_.advance(std::min(interval_, 10.0F));
  unsure_seconds_ = std::max(unsure_seconds_ - interval_, 0.0F);
  tracker_.advance(interval_);

  const Detection* best[kMaxSharedDetections];
  const size_t count = choose_best(detections, frame, best);
  detections_ = detections;

  Measurement measurements[kMaxSharedDetections];
  for (size_t i = 0; i < count; ++i) {
    const NormalisedDetection detection = plane_.detection({*best[i]});
    measurements[i] = {detection, kFootNoise * detection.foot_box.jitter(), kHeightNoise,
                       kShapeNoise};
  }
  int8_t tracks[kMaxSharedDetections];
  tracker_.observe(kOwn, {measurements, count}, 0, plane_, tracks);

  shared_count_ = 0;
  for (size_t i = 0; i < count; ++i) {
    untracked_[i] = tracks[i] == Tracker::kUntracked;
    if (best[i]->label >= kMaxLabels || best[i]->score < kLowestShared) continue;
    SharedDetection shared = {*best[i]};
    if (!untracked_[i]) {
      const Track& track = tracker_.tracks()[tracks[i]];
      shared = {*best[i], track.id(), track.still(), track.settled()};
    }
    shared_tracks_[shared_count_] = tracks[i];
    shared_[shared_count_++] = pack(shared, frame);
  }
  return {camera_, captured, frame, {shared_, shared_count_}};
}

void Fuser::take_votes(int slot, float offset) {
  Neighbour& neighbour = neighbours_.slots()[slot];
  const Projector projector(neighbour.calibration.trusted()->mapping);
  Measurement measurements[kMaxSharedDetections];
  uint8_t origins[kMaxSharedDetections];
  size_t count = 0;
  const float weight = kPeerWeight * std::max(neighbour.calibration.confidence(), 0.01F);
  Projection projection;
  for (int i = 0; i < neighbour.count; ++i) {
    const NormalisedDetection detection = neighbour.detection(i);
    if (!(detection.score > 0) || !projector.project(detection.foot_box, projection) ||
        !projection.lands_in(plane_))
      continue;
    origins[count] = i;
    measurements[count] = neighbour.transfer.apply(detection, projection, neighbour.plane);
    measurements[count++].seen.score *= weight * neighbour.transfer.record(detection.label);
  }
  int8_t tracks[kMaxSharedDetections];
  tracker_.observe(1 + slot, {measurements, count}, offset - neighbour.transfer.lag(), plane_,
                   tracks);

  // A few pairs a frame are plenty to learn from.
  int pairs_left = 8;
  const size_t first = random_.below(static_cast<int>(count));
  for (size_t k = 0; k < count && pairs_left > 0; ++k) {
    const size_t m = (first + k) % count;
    if (learn(neighbour, projector, neighbour.detection(origins[m]), measurements[m].seen,
              tracks[m], offset))
      --pairs_left;
  }
}

int32_t Fuser::spare_cycles() const {
  int32_t spare =
      options_.frame_cycles - kFrameCycles - kBoxCycles * static_cast<int32_t>(shared_count_);
  for (const Neighbour& neighbour : neighbours_.slots()) {
    if (neighbour.unread && neighbour.calibration.trusted())
      spare -= kPeerCycles + kBoxCycles * neighbour.count;
  }
  return std::max(spare, kLeastSpare);
}

size_t Fuser::fuse(Span<FusedObject> objects) {
  if (fused_) return 0;
  fused_ = true;
  const float max_age = std::max(options_.max_age_seconds, std::min(2 * interval_, 6.0F));
  // In a busy frame there is no time for everything, so searches and peers take turns.
  int32_t spare = spare_cycles();
  const bool search_first =
      random_.below(3) == 0 && neediest() && spare >= Calibration::kLeastSearch;
  const int32_t reserved = search_first ? Calibration::kLeastSearch : 0;
  spare -= reserved;
  const bool helped = has_partners();
  const int first = random_.below(kMaxPeers);
  for (int turn = 0; turn < kMaxPeers; ++turn) {
    const int slot = (first + turn) % kMaxPeers;
    Neighbour& neighbour = neighbours_.slots()[slot];
    const float offset = seconds_between(now_, neighbour.captured);
    if (neighbour.heard && magnitude(offset) > max_age) {
      neighbour.heard = neighbour.unread = false;  // so a wrong time stamp blocks no later one
      tracker_.expire(1 + slot);
    }
    const bool was_trusted = neighbour.calibration.trusted() != nullptr;  // and so is paid for
    const bool waits = !was_trusted && helped;
    if (neighbour.unread && !waits) calibrate(neighbour, Basis::kOwnBoxes, spare);
    follow_calibration(slot);
    if (neighbour.unread && was_trusted && neighbour.calibration.trusted())
      take_votes(slot, offset);
    neighbour.unread = neighbour.unread && waits;
  }
  tracker_.settle(std::min(interval_, 3.0F), plane_);
  // An uncalibrated peer adds nothing to the fused view, so it can be compared with that, which
  // holds more true objects and fewer false ones than my own boxes.
  for (int turn = 0; turn < kMaxPeers; ++turn) {
    const int slot = (first + turn) % kMaxPeers;
    Neighbour& neighbour = neighbours_.slots()[slot];
    if (neighbour.unread) calibrate(neighbour, Basis::kFusedView, spare);
    follow_calibration(slot);
    neighbour.unread = false;
  }
  spare += reserved;
  if (Calibration* const calibration = neediest();
      calibration && spare >= Calibration::kLeastSearch) {
    calibration->search(random_, std::min(spare, Calibration::kMostSearch));
  }
  return objects.empty() ? 0 : report(objects);
}

size_t Fuser::report(Span<FusedObject> objects) const {
  size_t count = 0;
  const auto add = [&](const FusedObject& object) {
    rank(object, objects, count, [](const FusedObject& a, const FusedObject& b) {
      return a.detection.score > b.detection.score;
    });
  };
  for (const Track& track : tracker_.tracks()) {
    // Something that was glimpsed and is gone was most likely a false box.
    if (track.seen_by() == 0 && !track.confirmed() && !track.settled()) continue;
    const Box whole = track.foot_box().box(), box = plane_.clip(whole);
    const bool is_mine = (track.seen_by() & 1U << kOwn) != 0;
    if (!(overlap_area(whole, plane_.bounds()) > 0)) continue;
    float score = track.score();
    if (!is_mine) {
      score *= square(box.area() / whole.area());
      if (score < kLowestScore) continue;
    }
    add({{plane_.to_pixels(box), score, track.label()},
         track.id(),
         static_cast<uint16_t>(track.seen_by()),
         track.still(),
         track.confirmed()});
  }

  // My detections that have no track pass through.
  const auto pass = [&](const Detection& detection, float weight) {
    add({{detection.box, std::min(detection.score, 1.0F) * weight, detection.label},
         0,
         1U << kOwn});
  };
  const Detection* best[kMaxSharedDetections];
  const size_t chosen = choose_best(detections_, plane_.frame(), best);
  for (size_t i = 0; i < chosen; ++i) {
    if (untracked_[i]) pass(*best[i], 1);
  }
  if (chosen < kMaxSharedDetections) return count;
  for (const Detection& detection : detections_) {
    if (is_valid(detection, plane_.frame()) && outscores(best[chosen - 1], &detection))
      pass(detection, kSurplusWeight);
  }
  return count;
}

}  // namespace ocelli::fusion
