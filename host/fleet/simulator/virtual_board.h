// One camera of a simulated fleet: a drifting clock, recorded detections for frames, and storage
// that outlasts its node.
#pragma once

#include "host/fleet/simulator/fleet.h"
#include "host/fleet/simulator/memory_board.h"

namespace ocelli::simulator {

class VirtualBoard final : public MemoryBoard {
 public:
  VirtualBoard(Fleet& fleet, size_t camera);

  // Switches the node on or off as the events say, and runs it. Returns when to wake it next.
  Instant wake();
  void hand_over(node::Address from, wire::Bytes bytes);

  node::Node* node() { return node_.get(); }

  uint64_t microseconds() override;
  bool capture(node::Frame& frame) override;
  void transmit(node::Address to, wire::Bytes bytes) override;
  void report(const node::Report& report) override;
  void notify(const node::Notice& notice) override;

 private:
  bool suffers(Event::Kind kind) const;
  void boot();
  size_t footage_frame(size_t shot) const;
  Instant ready(size_t shot) const;

  Fleet& fleet_;
  const Scenario& scenario_;
  const size_t camera_;
  const fusion::Recording& recording_;
  std::unique_ptr<node::Node> node_;

  Instant clock_at_boot_, booted_ = 0;
  double clock_rate_;
  double stride_, phase_;  // in frames of footage
  size_t shot_ = 0;        // the next to be taken
};

}  // namespace ocelli::simulator
