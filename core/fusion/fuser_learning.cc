// The part of Fuser that feeds each peer's calibration and transfer.
#include "core/fusion/fuser.h"

namespace ocelli::fusion {
namespace {

// After one peer is lost, it may be I who have moved, and the others take this long to follow.
constexpr float kUnsureSeconds = 60;

}  // namespace

// My own box, moved to a peer's moment. A trusted mapping is tested on these and never on fused
// boxes, or it would confirm itself.
Mark Fuser::own_mark(size_t i, float offset) const {
  Mark mark = view_.mark(unpack(shared_[i], view_.frame()));
  if (shared_tracks_[i] == Tracker::kUntracked) return mark;
  const Track& track = tracker_.tracks()[shared_tracks_[i]];
  mark.figure.foot = mark.figure.foot + offset * track.motion().velocity();
  return mark;
}

bool Fuser::has_partners() const {
  return unsure_seconds_ == 0 &&
         std::any_of(neighbours_.slots().begin(), neighbours_.slots().end(),
                     [](const Neighbour& other) { return other.calibration.trusted(); });
}

void Fuser::calibrate(Neighbour& neighbour, Basis basis, int32_t& spare) {
  const int32_t cycles = neighbour.calibration.cycles_to_observe(neighbour.count);
  if (!neighbour.calibration.wants(neighbour.captured) || cycles > spare) return;
  spare -= cycles;
  const float offset = seconds_between(now_, neighbour.captured);
  MovingSpots mine(basis == Basis::kOwnBoxes ? scale_ : fused_scale_), theirs(neighbour.scale);
  if (basis == Basis::kOwnBoxes) {
    for (size_t i = 0; i < shared_count_; ++i) mine.add(own_mark(i, offset));
  } else {
    for (const Track& track : tracker_.tracks()) {
      if (track.seen_by() == 0) continue;
      const Box box = view_.to_pixels(track.motion().figure(offset).box());
      mine.add(view_.mark({{box, track.score(), track.label()}, track.id(), track.still()}));
    }
  }
  for (int i = 0; i < neighbour.count; ++i) theirs.add(neighbour.mark(i));
  neighbour.calibration.observe(mine, theirs, view_, neighbour.view, neighbour.captured);
}

void Fuser::follow_calibration(int slot) {
  Neighbour& neighbour = neighbours_.slots()[slot];
  if (neighbour.generation == neighbour.calibration.generation()) return;
  if (neighbour.generation >= 0 && !neighbour.calibration.trusted())
    unsure_seconds_ = kUnsureSeconds;
  neighbour.generation = neighbour.calibration.generation();
  neighbour.transfer = {};
  tracker_.forget(1 + slot);
  ++revision_;
}

// Compares a peer's box, as `carried` over, with my own of the same track. False if there is none.
bool Fuser::learn(Neighbour& neighbour, const Projector& projector, const Mark& theirs,
                  const Mark& carried, int8_t track, float offset) {
  const size_t i =
      std::find(shared_tracks_, shared_tracks_ + shared_count_, track) - shared_tracks_;
  if (i == shared_count_ || track == Tracker::kUntracked) {
    neighbour.transfer.note(theirs, false);
    return false;
  }
  const Mark mine = own_mark(i, offset);
  neighbour.transfer.note(theirs, iou(mine.figure.box(), view_.clip(carried.figure.box())) > 0.4F);
  Projection projection;
  if (mine.cut || theirs.cut || !projector.project(theirs.figure, projection)) return false;
  // A lag shows as an offset along the motion, but so does a vehicle's length.
  const bool shows_lag = tracker_.habits(mine.label).continuity() > 0.9F && mine.figure.bulk() == 0;
  const Point velocity = shows_lag ? tracker_.tracks()[track].motion().velocity() : Point{};
  // Faint boxes are many, and mostly fall together by chance.
  const float sureness = std::min(16 * mine.score * theirs.score, 1.0F);
  neighbour.transfer.learn(theirs, projection, neighbour.view, mine.figure, velocity,
                           (mine.still ? 0.2F : 1) * sureness);
  return true;
}

// The calibration that most wants a search, if any does.
Calibration* Fuser::neediest() {
  Calibration* found = nullptr;
  for (Neighbour& neighbour : neighbours_.slots()) {
    Calibration& calibration = neighbour.calibration;
    if (calibration.urgency() > (found ? found->urgency() : 0)) found = &calibration;
  }
  return found;
}

}  // namespace ocelli::fusion
