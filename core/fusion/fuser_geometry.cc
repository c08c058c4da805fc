// The part of Fuser that learns each peer's geometry, shows it to callers, and takes it from them.
#include "core/fusion/fuser.h"

namespace ocelli::fusion {
namespace {

// After one peer is lost, it may be I who have moved, and the others take this long to follow.
constexpr float kUnsureSeconds = 60;

}  // namespace

// My own box, moved to a peer's moment. A trusted mapping is tested on these and never on fused
// boxes, or it would confirm itself.
NormalisedDetection Fuser::own_detection(size_t i, float offset) const {
  NormalisedDetection detection = plane_.detection(unpack(shared_[i], plane_.frame()));
  if (shared_tracks_[i] == Tracker::kUntracked) return detection;
  const Track& track = tracker_.tracks()[shared_tracks_[i]];
  detection.foot_box.foot = detection.foot_box.foot + offset * track.motion().velocity();
  return detection;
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
  MovingKeypoints mine(basis == Basis::kOwnBoxes ? scale_ : fused_scale_), theirs(neighbour.scale);
  if (basis == Basis::kOwnBoxes) {
    for (size_t i = 0; i < shared_count_; ++i) mine.add(own_detection(i, offset));
  } else {
    for (const Track& track : tracker_.tracks()) {
      if (track.seen_by() == 0) continue;
      const Box box = plane_.to_pixels(track.motion().foot_box(offset).box());
      mine.add(plane_.detection({{box, track.score(), track.label()}, track.id(), track.still()}));
    }
  }
  for (int i = 0; i < neighbour.count; ++i) theirs.add(neighbour.detection(i));
  neighbour.calibration.observe(mine, theirs, plane_, neighbour.plane, neighbour.captured);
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
bool Fuser::learn(Neighbour& neighbour, const Projector& projector,
                  const NormalisedDetection& theirs, const NormalisedDetection& carried,
                  int8_t track, float offset) {
  const size_t i =
      std::find(shared_tracks_, shared_tracks_ + shared_count_, track) - shared_tracks_;
  if (i == shared_count_ || track == Tracker::kUntracked) {
    neighbour.transfer.note(theirs, false);
    return false;
  }
  const NormalisedDetection mine = own_detection(i, offset);
  neighbour.transfer.note(theirs,
                          iou(mine.foot_box.box(), plane_.clip(carried.foot_box.box())) > 0.4F);
  Projection projection;
  if (mine.cut || theirs.cut || !projector.project(theirs.foot_box, projection)) return false;
  // A lag shows as an offset along the motion, but so does a vehicle's length.
  const bool shows_lag =
      tracker_.prior(mine.label).continuity() > 0.9F && mine.foot_box.bulk() == 0;
  const Point velocity = shows_lag ? tracker_.tracks()[track].motion().velocity() : Point{};
  // Faint boxes are many, and mostly fall together by chance.
  const float sureness = std::min(16 * mine.score * theirs.score, 1.0F);
  neighbour.transfer.learn(theirs, projection, neighbour.plane, mine.foot_box, velocity,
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

Peer Fuser::peer(int slot) const {
  const Neighbour& neighbour = neighbours_.slots()[slot];
  if (!neighbour.present) return {};
  Peer peer;
  peer.state = PeerState::kLearning;
  peer.camera = neighbour.camera;
  peer.frame = neighbour.plane.frame();
  peer.silent_seconds = neighbour.silent;
  peer.confidence = neighbour.calibration.confidence();
  const Hypothesis* const trusted = neighbour.calibration.trusted();
  if (!trusted) return peer;

  peer.state = PeerState::kCalibrated;
  peer.to_my_pixels =
      plane_.to_pixels() * trusted->mapping.matrix * neighbour.plane.to_pixels().inverse();
  peer.lag_seconds = neighbour.transfer.lag();
  return peer;
}

float Fuser::overlap(int slot) const {
  const Neighbour& neighbour = neighbours_.slots()[slot];
  const Hypothesis* const trusted = neighbour.calibration.trusted();
  if (!trusted) return 0;
  constexpr int kSteps = 16;
  int shared = 0;
  const Projector projector(trusted->mapping);
  const Box bounds = neighbour.plane.bounds();
  for (int row = 0; row < kSteps; ++row) {
    for (int column = 0; column < kSteps; ++column) {
      const Point foot = {bounds.x1 + bounds.width() * (column + 0.5F) / kSteps,
                          bounds.y1 + bounds.height() * (row + 0.5F) / kSteps};
      Projection projection;
      if (projector.project({foot, 0.05F, 0.15F}, projection) && projection.certain() &&
          plane_.contains(projection.foot_box.foot)) {
        ++shared;
      }
    }
  }
  return static_cast<float>(shared) / (kSteps * kSteps);
}

bool Fuser::transfer(int slot, const Detection& theirs, Box& mine, float& error) const {
  const Neighbour& neighbour = neighbours_.slots()[slot];
  const Hypothesis* const trusted = neighbour.calibration.trusted();
  const NormalisedDetection detection = neighbour.plane.detection({theirs});
  Projection projection;
  if (!trusted || !Projector(trusted->mapping).project(detection.foot_box, projection) ||
      !projection.lands_in(plane_))
    return false;
  const Measurement measurement = neighbour.transfer.apply(detection, projection, neighbour.plane);
  mine = plane_.to_pixels(measurement.seen.foot_box.box());
  error = root(measurement.noise.xx + measurement.noise.yy) / measurement.seen.foot_box.height;
  return true;
}

Status Fuser::set_ground_points(CameraId camera, FrameSize own_frame, FrameSize peer_frame,
                                const PointPair (&pairs)[4]) {
  if (!own_frame.valid() || !peer_frame.valid())
    return OCELLI_ERROR(kInvalidArgument, "a frame has no size");
  if (camera == camera_) return OCELLI_ERROR(kInvalidArgument, "a camera cannot be its own peer");
  Point own[4], peer[4];
  for (int i = 0; i < 4; ++i) {
    own[i] = ImagePlane(own_frame).from_pixels(pairs[i].own);
    peer[i] = ImagePlane(peer_frame).from_pixels(pairs[i].peer);
  }
  Hypothesis hypothesis;
  if (!mapping_through(peer, own, hypothesis.mapping)) {
    return OCELLI_ERROR(
        kInvalidArgument,
        "the four points must be in the same order in both views, with no three on a line");
  }
  set_frame(own_frame);
  if (!assume(camera, peer_frame, hypothesis))
    return OCELLI_ERROR(kNoRoom, "every slot holds a calibrated peer");
  return {};
}

Neighbour* Fuser::assume(CameraId camera, FrameSize frame, const Hypothesis& hypothesis) {
  Neighbour* const neighbour = neighbours_.admit(camera, true);
  if (!neighbour) return nullptr;
  neighbour->set_frame(frame);
  neighbour->calibration.assume(hypothesis);
  follow_calibration(static_cast<int>(neighbour - neighbours_.slots().data()));
  return neighbour;
}

}  // namespace ocelli::fusion
