// One peer's part in a group, from its first round to the last. It needs no Torch: what trains is
// behind the Learner.
#pragma once

#include "host/train/federation/peer/membership.h"

namespace ocelli::federation {

class Learner {
 public:
  virtual ~Learner() = default;

  virtual Weights weights() = 0;
  // The gradient part of `weights` holds the correction for each step of the next round.
  virtual void set_weights(const Weights& weights) = 0;
  // Trains that round's share of the schedule, and returns the mean loss.
  virtual float train(int round) = 0;
  // On the site's held-out images.
  virtual float score() = 0;
  // Keeps all that a restart needs.
  virtual void save(const RoundState& state) = 0;
};

// Goes on from `standing`, and leaves the final weights in the learner. Throws Error if a new peer
// finds no neighbour that it can work with.
std::vector<RoundRecord> take_part(const Membership& membership, Learner& learner,
                                   RoundState state = {});

}  // namespace ocelli::federation
