// Weights on the wire, as their rounded difference from a base that the receiver already has.
//
// The next base is what the receiver decoded, not what the sender meant. So whatever one round's
// rounding loses is in the next round's difference, and errors never add up. A gradient is
// new in each round, and is sent as it is.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/train/federation/handshake.h"

namespace ocelli::federation {

using Bytes = std::vector<uint8_t>;

// The number of values that a difference is rounded to, which is odd; or 0 for plain float32.
struct Precision {
  int filters = 0, channels = 0, gradient = 0;
};

constexpr int kGradientLevels = 5;
constexpr Precision kFloat32 = {0, 0, 0};
constexpr Precision kNextRound = {5, 255, kGradientLevels};
// A site fits the norms to its own pictures, so the first base says nothing of them.
constexpr Precision kFirstRound = {5, 65535, kGradientLevels};
constexpr Precision kCatchUp = {255, 65535, kGradientLevels};

Bytes encode_weights(const Handshake& handshake, const Weights& weights, const Weights& base,
                     Precision precision);

// Throws Error if the bytes are not exactly one model's worth, or give a value that is not finite.
Weights decode_weights(const Handshake& handshake, std::span<const uint8_t> bytes,
                       const Weights& base);

// Makes the gradient in `weights` what a receiver will decode from a compressed update.
void round_gradient(const Handshake& handshake, Weights& weights);

}  // namespace ocelli::federation
