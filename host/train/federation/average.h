// The arithmetic of a round.
#pragma once

#include <span>

#include "host/train/federation/handshake.h"

namespace ocelli::federation {

// Each update counts by its images, and for less if it is of an earlier round than the newest.
// Values on which all agree come out exactly.
Weights average(std::span<const Update> updates);

// Nesterov's step for the group: goes on past `mean`, the way that it came from `previous`. What
// all sites agree on builds up from round to round, and what they pull apart on cancels.
Weights extrapolate(const Handshake& handshake, const Weights& mean, const Weights& previous,
                    float momentum);

// The cosine between the ways that two peers' filters have gone from the start: 1 if they agree.
float agreement(const Handshake& handshake, const Weights& start, const Weights& a,
                const Weights& b);

}  // namespace ocelli::federation
