// What this folder's tests share.
#pragma once

#include <cmath>
#include <random>
#include <span>

#include "host/train/federation/handshake.h"

namespace ocelli::federation {

// A model with as many filter weights to a channel as a small detector has. A quarter are its head.
inline Handshake small_handshake(int peers = 3, int rounds = 10) {
  return {1, 2, 3, peers, rounds, 4000, 4100, 4200, 5300};
}

inline Weights noise(const Handshake& handshake, uint32_t seed, float deviation = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, deviation);
  Weights weights(handshake.size);
  for (float& weight : weights) weight = normal(random);
  return weights;
}

// The root of the mean square, over the length of `a`.
inline double distance(std::span<const float> a, std::span<const float> b) {
  double total = 0;
  for (size_t i = 0; i < a.size(); ++i) total += std::pow(a[i] - b[i], 2);
  return std::sqrt(total / a.size());
}

}  // namespace ocelli::federation
