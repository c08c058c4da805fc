// Finds the constants with which the vector kernels' float arithmetic (see
// core/nn/kernels/vector/format.h) gives exactly the bytes of TensorFlow Lite's integer rescaling.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "host/toolchain/compiler/filter.h"

namespace ocelli::compiler {

struct FloatRescale {
  int64_t origin;  // the accumulator that the kernel's sum counts from
  float slope, slope_rest, intercept, intercept_below;
  int32_t offset;
};

// Right for every accumulator in `range`, or empty if that cannot be proved. Unless `two_sided`,
// the two intercepts are the same and the offset is zero.
std::optional<FloatRescale> float_rescale(nn::Rescale by, int zero_point, Filter::Range range,
                                          bool two_sided);

}  // namespace ocelli::compiler
