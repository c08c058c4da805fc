// How a group of peers learns together. Every peer of a group must have the same Strategy.
#pragma once

#include <cstdint>

namespace ocelli::federation {

// Who is whose neighbour. The hub of a star is the first peer. With none, each trains alone,
// which shows what the group is worth.
enum class Topology : uint8_t { kMesh, kRing, kLine, kStar, kNone };

// Which neighbours get a peer's update in a round.
enum class Protocol : uint8_t {
  kBroadcast,  // all
  kPointing,   // one: the next on a ring, and elsewhere each in turn
  kGossip,     // neighbours pair off at random and swap
};

enum class Paradigm : uint8_t {
  kAggregate,  // all train at once, then average
  kContinual,  // one model goes from peer to peer, in order
};

struct Strategy {
  int rounds = 20;
  Topology topology = Topology::kMesh;
  Protocol protocol = Protocol::kBroadcast;
  Paradigm paradigm = Paradigm::kAggregate;
  bool compress = true;
  bool head_only = false;
  bool control_variates = true;  // `--steer`; see torch/control_variate.h
  float momentum = 0.5F;         // of the average, from round to round
  float pull = 0.002F;           // share of the way back to the round's start, after every step
  float batch_norms =
      0.8F;                 // share of the rounds that normalise by the batch; then they are frozen
  float head_first = 0.8F;  // share of the rounds in which a new head learns on a frozen backbone
  uint32_t seed = 0;
};

// Cheng et al., section 4.4: plain synchronous FedAvg, pointing round a ring.
constexpr Strategy kPaperStrategy = {.topology = Topology::kRing,
                                     .protocol = Protocol::kPointing,
                                     .compress = false,
                                     .control_variates = false,
                                     .momentum = 0,
                                     .pull = 0,
                                     .batch_norms = 1,
                                     .head_first = 0};

constexpr int kMaxPeers = 64;

}  // namespace ocelli::federation
