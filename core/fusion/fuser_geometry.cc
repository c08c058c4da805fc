// The part of Fuser that shows its geometry to callers, and takes it from them.
#include "core/fusion/fuser.h"

namespace ocelli::fusion {

Peer Fuser::peer(int slot) const {
  const Neighbour& neighbour = neighbours_.slots()[slot];
  if (!neighbour.present) return {};
  Peer peer;
  peer.state = PeerState::kLearning;
  peer.camera = neighbour.camera;
  peer.frame = neighbour.view.frame();
  peer.silent_seconds = neighbour.silent;
  peer.confidence = neighbour.calibration.confidence();
  const Hypothesis* const trusted = neighbour.calibration.trusted();
  if (!trusted) return peer;

  peer.state = PeerState::kCalibrated;
  peer.to_my_pixels =
      view_.to_pixels() * trusted->mapping.matrix * neighbour.view.to_pixels().inverse();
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
  const Box bounds = neighbour.view.bounds();
  for (int row = 0; row < kSteps; ++row) {
    for (int column = 0; column < kSteps; ++column) {
      const Point foot = {bounds.x1 + bounds.width() * (column + 0.5F) / kSteps,
                          bounds.y1 + bounds.height() * (row + 0.5F) / kSteps};
      Projection projection;
      if (projector.project({foot, 0.05F, 0.15F}, projection) && projection.certain() &&
          view_.contains(projection.figure.foot)) {
        ++shared;
      }
    }
  }
  return static_cast<float>(shared) / (kSteps * kSteps);
}

bool Fuser::transfer(int slot, const Detection& theirs, Box& mine, float& error) const {
  const Neighbour& neighbour = neighbours_.slots()[slot];
  const Hypothesis* const trusted = neighbour.calibration.trusted();
  const Mark mark = neighbour.view.mark({theirs});
  Projection projection;
  if (!trusted || !Projector(trusted->mapping).project(mark.figure, projection) ||
      !projection.lands_in(view_))
    return false;
  const Measurement measurement = neighbour.transfer.apply(mark, projection, neighbour.view);
  mine = view_.to_pixels(measurement.mark.figure.box());
  error = root(measurement.noise.xx + measurement.noise.yy) / measurement.mark.figure.height;
  return true;
}

Status Fuser::set_ground_points(CameraId camera, FrameSize own_frame, FrameSize peer_frame,
                                const PointPair (&pairs)[4]) {
  if (!own_frame.valid() || !peer_frame.valid())
    return OCELLI_ERROR(kInvalidArgument, "a frame has no size");
  if (camera == camera_) return OCELLI_ERROR(kInvalidArgument, "a camera cannot be its own peer");
  Point own[4], peer[4];
  for (int i = 0; i < 4; ++i) {
    own[i] = View(own_frame).from_pixels(pairs[i].own);
    peer[i] = View(peer_frame).from_pixels(pairs[i].peer);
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
