// Who sends to whom in each round. Every peer works it out for itself, and gets the same answer.
// Peers count from 0 and rounds from 1.
#pragma once

#include <vector>

#include "host/train/federation/strategy.h"

namespace ocelli::federation {

// In the order in which they follow `peer`, wrapping round.
std::vector<int> neighbours_of(Topology topology, int peers, int peer);

// The peers that get the update of `peer`, and those whose updates it gets.
std::vector<int> readers_of(const Strategy& strategy, int peers, int peer, int round);
std::vector<int> sources_of(const Strategy& strategy, int peers, int peer, int round);

}  // namespace ocelli::federation
