// The peers that a node fuses with, whichever format they speak: who holds a slot, who is still
// there, and what they saw.
#pragma once

#include "core/node/board.h"
#include "core/node/pace.h"
#include "core/node/raw_fusion.h"

namespace ocelli::node {

class Peers {
 public:
  // Both must outlive it.
  Peers(Board& board, const Config& config)
      : board_(board), config_(config), fuser_(config.id, config.fuser) {}

  fusion::Fuser& fuser() { return fuser_; }
  const fusion::Fuser& fuser() const { return fuser_; }
  // Starts fusion afresh.
  void reset();
  // To be called after the Fuser has been given peers directly.
  void follow_slots();

  int slot_of(NodeId id) const;  // -1 if it has none
  bool has_empty_slot() const { return slot_of(0) >= 0; }
  bool is_calibrated(int slot) const { return slots_[slot].calibrated; }
  // Returns the slot that it has or is given, or -1. Unless `at_once`, it waits for its turn.
  int admit(NodeId id, bool at_once);

  // `pace` is 0 if the peer does not say.
  void hear(int slot, uint32_t pace, bool blind, Time now);
  void take(int slot, uint32_t number, const fusion::Observation& observation);
  // Drops the peer's raw boxes, and returns where to add the `count` new ones.
  RawFusion& replace_boxes(int slot, size_t count);

  // Notices who has come and gone.
  void watch(Time now);

  // Ends the frame that the Fuser has seen. Returns the number of objects.
  size_t fuse(fusion::FrameSize frame, Span<const Detection> own,
              Span<fusion::FusedObject> objects);
  // Whether any peer was calibrated or lost since the last call.
  bool take_changes();
  // Fills in the peers and the count of their boxes.
  void describe(Report& report, Time now) const;

 private:
  struct Slot {
    NodeId id = 0;
    bool ever_heard = false, blind = false, calibrated = false;
    Presence presence = Presence::kOffline;  // as last noticed
    Time heard = 0;
    uint32_t pace = 0;
    Pace measured;
    uint16_t boxes = 0;
    uint32_t number = UINT32_MAX;  // of its newest frame
    fusion::Millis captured = 0;
  };

  Board& board_;
  const Config& config_;
  fusion::Fuser fuser_;
  RawFusion raw_;
  Slot slots_[fusion::kMaxPeers];
  bool changed_ = false;
};

}  // namespace ocelli::node
