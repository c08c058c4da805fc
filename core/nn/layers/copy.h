// The bounds of a copy layer's loops, which the compiler and the loader must agree on.
#pragma once

#include "core/nn/plan_format.h"

namespace ocelli::nn {

// Whether every run that the loops reach from `start`, by one of their steps, lies in the row.
bool stays_in_row(Span<const CopyParameters::Loop> loops, int32_t CopyParameters::Loop::*step,
                  int64_t start, int32_t run_bytes, int64_t row_bytes);

}  // namespace ocelli::nn
