// Finds constants for which the DSP kernels' short requantisation gives a channel's exact bytes.
#pragma once

#include <optional>

#include "core/nn/kernels/arm_dsp/format.h"
#include "host/toolchain/compiler/filter.h"

namespace ocelli::compiler {

constexpr int kMostSumShift = 8;

// For an accumulator that holds (sum << sum_shift) + nudge, wrapping on the way if it must.
struct FittedScale {
  nn::arm_dsp::Scale scale;
  int sum_shift;
  uint32_t nudge;

  int32_t start(uint32_t bias) const { return static_cast<int32_t>((bias << sum_shift) + nudge); }
};

// In both, `staged` results are less the zero point, and nothing is returned where exactness cannot
// be proved.

// For a given sum shift, of 2 or more, and any shift.
std::optional<FittedScale> any_scale(const Filter& filter, int channel, bool staged, int sum_shift);

// For a rectified layer and a given shift. The sum shift is the least from `least_sum_shift` to 8
// that the multiplier allows.
std::optional<FittedScale> scale_with_shift(const Filter& filter, int channel, bool staged,
                                            int shift, int least_sum_shift);

}  // namespace ocelli::compiler
