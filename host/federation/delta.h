// Weights on the wire, as their rounded difference from a base that the receiver already has.
//
// The next base is what the receiver decoded, not what the sender meant. So whatever one round's
// rounding loses is in the next round's difference, and errors never add up.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/federation/terms.h"

namespace ocelli::federation {

using Bytes = std::vector<uint8_t>;

// The number of values that a difference is rounded to, which is odd; or 0 for plain float32.
struct Precision {
  int filters = 0, channels = 0;
};

constexpr Precision kFloat32 = {0, 0};
constexpr Precision kNextRound = {7, 255};
// A site fits the norms to its own pictures, so the first base says nothing of them.
constexpr Precision kFirstRound = {7, 65535};
constexpr Precision kCatchUp = {255, 65535};

Bytes encode_weights(const Terms& terms, const Weights& weights, const Weights& base,
                     Precision precision);

// Throws Error if the bytes are not exactly one model's worth, or give a value that is not finite.
Weights decode_weights(const Terms& terms, std::span<const uint8_t> bytes, const Weights& base);

}  // namespace ocelli::federation
