#include "core/fusion/neighbours.h"

#include <new>

namespace ocelli::fusion {
namespace {

// Seconds.
constexpr float kShortestTrial = 30, kLongestTrial = 180;
constexpr float kStrangerSilence = 15, kPartnerSilence = 3600;
constexpr float kRollCall = 2;  // to hear who else waits
constexpr float kTurn = 10;     // after which the next in line is taken to have left

constexpr int kFairMoments = 45;

bool may_be_replaced(const Neighbour& neighbour) {
  const Calibration& calibration = neighbour.calibration;
  if (calibration.trusted()) return neighbour.silent > kPartnerSilence;
  if (neighbour.silent > kStrangerSilence) return true;
  if (neighbour.on_trial < kShortestTrial) return false;
  if (calibration.confidence() > 0.2F) return neighbour.on_trial > 5 * kLongestTrial;
  // Cameras that overlap see things move at the same times.
  return calibration.moments() == 0 || calibration.moments() >= kFairMoments ||
         neighbour.on_trial > kLongestTrial;
}

}  // namespace

void Neighbour::set_frame(FrameSize frame) {
  if (!ImagePlane(frame).same_shape(plane)) start_over();
  plane = ImagePlane(frame);
}

void Neighbour::start_over() {
  new (&calibration) Calibration;  // in place, because a temporary would strain the stack
  generation = -1;
}

void Neighbour::occupy(CameraId id) {
  start_over();
  present = true;
  camera = id;
  plane = {};
  scale = {};
  on_trial = silent = 0;
  heard = unread = false;
}

bool Neighbour::carry(const NormalisedDetection& theirs, const Projector& projector,
                      const ImagePlane& mine, Measurement& carried) const {
  Projection projection;
  if (!projector.project(theirs.foot_box, projection) || !projection.lands_in(mine)) return false;
  carried = transfer.apply(theirs, projection, plane);
  carried.trust = std::max(calibration.confidence(), 0.01F) * transfer.record(theirs.label);
  return true;
}

float Neighbour::overlap(const ImagePlane& mine) const {
  const Hypothesis* const trusted = calibration.trusted();
  if (!trusted) return 0;
  constexpr int kSteps = 16;
  int common = 0;
  const Projector projector(trusted->mapping);
  const Box bounds = plane.bounds();
  for (int row = 0; row < kSteps; ++row) {
    for (int column = 0; column < kSteps; ++column) {
      const Point foot = {bounds.x1 + bounds.width() * (column + 0.5F) / kSteps,
                          bounds.y1 + bounds.height() * (row + 0.5F) / kSteps};
      Projection projection;
      if (projector.project({foot, 0.05F, 0.15F}, projection) && projection.certain() &&
          mine.contains(projection.foot_box.foot)) {
        ++common;
      }
    }
  }
  return static_cast<float>(common) / (kSteps * kSteps);
}

const Neighbour* Neighbours::find(CameraId camera) const {
  for (const Neighbour& slot : slots_) {
    if (slot.present && slot.camera == camera) return &slot;
  }
  return nullptr;
}

Neighbour* Neighbours::admit(CameraId camera, bool jump_queue) {
  if (const Neighbour* const known = find(camera)) return &slots_[known - slots_];

  Neighbour* slot = nullptr;
  const auto rank = [&](const Neighbour& n) {  // the highest goes first
    if (!n.present) return 3e9F;
    if (may_be_replaced(n)) return 1e6F + n.on_trial;
    return jump_queue && !n.calibration.trusted() ? 2 - n.calibration.confidence() : 0;
  };
  for (Neighbour& other : slots_) {
    if (rank(other) > (slot ? rank(*slot) : 0)) slot = &other;
  }

  if (!jump_queue && (!slot || slot->present)) {
    // Unsigned differences go round the circle of ids.
    if (!has_next_ || camera - last_admitted_ - 1 < next_ - last_admitted_ - 1) {
      if (!has_next_) listened_ = 0;
      has_next_ = true;
      next_ = camera;
    }
    if (camera != next_) return nullptr;
    next_silent_ = 0;
    if (!slot || listened_ < kRollCall) return nullptr;
    last_admitted_ = camera;
    has_next_ = false;
  }
  if (!slot) return nullptr;
  slot->occupy(camera);
  return slot;
}

bool Neighbours::has_room() const {
  return std::any_of(slots_, slots_ + kMaxPeers,
                     [](const Neighbour& slot) { return !slot.present || may_be_replaced(slot); });
}

void Neighbours::advance(float seconds) {
  for (Neighbour& slot : slots_) {
    slot.on_trial = slot.calibration.trusted() ? 0 : slot.on_trial + seconds;
    slot.silent += seconds;
    slot.transfer.age(seconds);
  }
  listened_ += seconds;
  next_silent_ += seconds;
  if (next_silent_ > kTurn) has_next_ = false;
}

}  // namespace ocelli::fusion
