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
  new (slot) Neighbour;
  slot->present = true;
  slot->camera = camera;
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
