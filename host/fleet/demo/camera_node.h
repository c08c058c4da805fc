// The real node behind one of the demo's cameras. It runs on the footage's clock, so the result
// does not depend on the machine's speed, and its packets go to its peer through memory.
#pragma once

#include <memory>

#include "core/node/node.h"
#include "host/fleet/dashboard/overview.h"
#include "host/fleet/demo/demo.h"
#include "host/fleet/demo/screen.h"
#include "host/fleet/simulator/memory_board.h"

namespace ocelli::demo {

inline constexpr char kLineName[] = "the line";

using Cameras = std::array<VirtualCamera, kCameraCount>;

class CameraNode final : public simulator::MemoryBoard {
 public:
  // All the references must outlive it.
  CameraNode(const Cameras& cameras, int index, simulator::VirtualNetwork& network,
             const simulator::Instant& now, fleet::Overview& overview);

  // Takes `moment.alone` as a frame's detections, and fills in the rest.
  void see(Moment& moment, uint32_t infer_us, double seconds);
  // Compares the learned mapping with the true one, at what the peer has detected.
  void check_mapping(const Moment& moment, const Moment& peers);

  const CameraSummary& tallies() const { return tallies_; }

 private:
  bool capture(node::Frame& frame) override;
  void report(const node::Report& report) override;
  void notify(const node::Notice& notice) override;

  const VirtualCamera& camera_;
  fleet::Overview& overview_;
  Homography true_mapping_;  // from the peer's pixels
  std::string blind_spot_;
  node::Zone zones_[2];
  std::unique_ptr<node::Node> node_;

  Moment* moment_ = nullptr;
  uint32_t infer_us_ = 0;

  CameraSummary tallies_;
  double error_sum_ = 0;
  int64_t error_count_ = 0;
};

}  // namespace ocelli::demo
