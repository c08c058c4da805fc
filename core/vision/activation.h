// The activations of detection heads, with the same bits on every target.
#pragma once

#include "core/base/arithmetic.h"

namespace ocelli {

inline float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

inline float softplus(float x) { return x > 16 ? x : logarithm(1 + exponential(x)); }

}  // namespace ocelli
