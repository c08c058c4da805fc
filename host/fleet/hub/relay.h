// The host relay of Cheng, Aslanov and Kanjo (2026), appendix D, for any number of boards. It keeps
// each board's newest boxes and fuses those that are fresh.
#pragma once

#include <filesystem>

#include "core/wire/paper.h"
#include "host/fleet/dashboard/sinks.h"

namespace ocelli::fleet {

class Relay {
 public:
  static constexpr wire::Time kFresh = 10'000;

  // Snapshots are saved in `captures`, unless that is empty.
  Relay(Sinks& sinks, Log log, std::filesystem::path captures)
      : sinks_(sinks), log_(std::move(log)), captures_(std::move(captures)) {}

  // Algorithms D.3 and D.6. `source` tells two boards with one id apart.
  void take(const wire::PaperDetections& packet, uint64_t source, wire::Time now);
  // Algorithm D.4.
  void take(const wire::PaperSnapshot& snapshot);
  // Notices the boards that have gone stale.
  void tick(wire::Time now);

 private:
  static constexpr uint64_t kNowhere = UINT64_MAX;

  struct Board {
    std::vector<Detection> boxes;
    bool fresh = false;
    wire::Time heard = 0;
    uint32_t frames = 0, snapshots = 0;
    fusion::Coverage coverage;
    uint64_t source = kNowhere, former_source = kNowhere;
    node::Reminder twin;
  };

  Board& meet(uint8_t id);
  void fuse(uint8_t id, node::Report report, wire::Time now);

  Sinks& sinks_;
  Log log_;
  std::filesystem::path captures_;
  std::map<uint8_t, Board> boards_;
};

}  // namespace ocelli::fleet
