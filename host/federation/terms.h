// What the peers of a group have in common, against which every message is checked.
#pragma once

#include <cstdint>
#include <vector>

namespace ocelli::federation {

// A model as peers exchange it: the filters' weights, then each channel's gain and shift, then each
// channel's mean and deviation. Gain over deviation starts the same at every site, so an average
// keeps that ratio. With variances it would not.
using Weights = std::vector<float>;

// Values that serve one class alone: a filter of a prediction, or its bias.
struct ClassSpan {
  int64_t first = 0, count = 0;
  int label = 0;
};

struct Terms {
  uint64_t labels = 0, model = 0, method = 0;  // checksums
  int peers = 0, rounds = 0, classes = 0;
  int64_t filters = 0, parameters = 0, size = 0;  // where each part of the Weights ends
  std::vector<ClassSpan> class_spans;
};

// How much a peer trains on.
struct Holdings {
  uint32_t images = 0;
  std::vector<uint32_t> objects;  // of each class
};

struct Update {
  int sender = 0, round = 0;
  Holdings holdings;
  Weights weights;
};

}  // namespace ocelli::federation
