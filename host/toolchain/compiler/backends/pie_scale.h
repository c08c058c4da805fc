// Finds constants with which the ESP32-S3's vector unit gives exactly a channel's bytes.
#pragma once

#include <cstdint>
#include <optional>

#include "host/toolchain/compiler/filter.h"

namespace ocelli::compiler {

// As core/nn/kernels/pie/format.h has them.
struct PieScale {
  int gain = 1;
  int64_t start = 0;  // of the lane of QACC
  int32_t multiplier = 0;
  int32_t offset = 0;  // in units of -2^12
  int tie = 0, zero = 0;
};

// Nothing unless they are proved right for every sum that the channel's weights can make. Without
// `is_signed` they are for the finish kRectified.
std::optional<PieScale> fit_pie_scale(const Filter& filter, int channel, int fraction_bits,
                                      bool is_signed);

}  // namespace ocelli::compiler
