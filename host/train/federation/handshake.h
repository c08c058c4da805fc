// What the peers of a group have in common, against which every message is checked.
#pragma once

#include <cstdint>
#include <vector>

namespace ocelli::federation {

// A model as peers exchange it: the filters' weights, then each channel's gain and shift, then each
// channel's mean and deviation. Gain over deviation starts the same at every site, so an average
// keeps that ratio. With variances it would not. Last comes the site's mean gradient in the round,
// for the parameters from Handshake::first_corrected() on.
using Weights = std::vector<float>;

struct Handshake {
  uint64_t labels = 0, model = 0, strategy = 0;  // checksums
  int peers = 0, rounds = 0;
  int64_t filters = 0, parameters = 0, statistics = 0, size = 0;  // where each part of Weights ends

  // The first parameter whose gradient is shared.
  int64_t first_corrected() const { return parameters - (size - statistics); }
};

struct Update {
  int sender = 0, round = 0;
  uint32_t images = 0;  // that it trains on
  Weights weights;
};

}  // namespace ocelli::federation
