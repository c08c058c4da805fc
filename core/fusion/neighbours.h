// The few peers that a camera keeps, out of a fleet of any size.
//
// A peer whose view overlaps mine keeps its slot. The others are on trial: while more peers wait,
// each gives its slot up once it has had a fair chance. Waiting peers take turns in the order of
// their ids, which needs no list of them.
#pragma once

#include "core/base/buffer.h"
#include "core/fusion/calibration/transfer.h"
#include "core/fusion/object.h"

namespace ocelli::fusion {

struct Neighbour {
  bool present = false;
  CameraId camera = 0;
  ImagePlane plane;
  Calibration calibration;
  Transfer transfer;
  ScoreScale scale;
  int generation = -1;  // of the mapping that `transfer` and the peer's votes came from

  // Seconds of my own frames, so that neither a wrap nor a jump of the clock matters.
  float on_trial = 0, silent = 0;

  // Its newest observation.
  bool heard = false, unread = false;
  uint16_t count = 0;
  Millis captured = 0;
  Buffer<PackedDetection, kMaxSharedDetections> shared;

  // A frame of another shape shows something else, so it voids the geometry.
  void set_frame(FrameSize frame);
  void start_over();
  // Gives the slot to a camera of which nothing is known.
  void occupy(CameraId id);

  // Its box on my image plane. False if the box is outside the overlap.
  bool carry(const NormalisedDetection& theirs, const Projector& projector, const ImagePlane& mine,
             Measurement& carried) const;
  // The share of its frame that is known to show ground that I see too.
  float overlap(const ImagePlane& mine) const;

  NormalisedDetection detection(int i) const {
    return plane.detection(unpack(shared[i], plane.frame()));
  }
};

class Neighbours {
 public:
  // The camera's slot, which it is given now if it is its turn. Null if it has to wait.
  Neighbour* admit(CameraId camera, bool jump_queue);
  // Null if it has no slot.
  const Neighbour* find(CameraId camera) const;

  bool has_room() const;

  void advance(float seconds);

  Span<Neighbour> slots() { return slots_; }
  Span<const Neighbour> slots() const { return slots_; }

 private:
  Neighbour slots_[kMaxPeers];
  CameraId last_admitted_ = 0;
  bool has_next_ = false;
  CameraId next_ = 0;  // of those heard waiting, the first after `last_admitted_`
  float listened_ = 0, next_silent_ = 0;  // seconds
};

}  // namespace ocelli::fusion
