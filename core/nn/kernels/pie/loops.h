// The routines that loops.cc and copies.cc have in assembly.
#pragma once

#include <cstdint>

#include "core/base/xtensa.h"
#include "core/nn/kernels/pie/format.h"

namespace ocelli::nn::pie {

// One group's channels of some pixels. The assembly knows these fields by their offsets.
struct Pass {
  const void* loop;  // from ocelli_pie_loops
  const int8_t* input;
  int8_t* output;
  uint8_t* widened;
  int32_t pixels, output_step;
  int32_t taps;
  uint8_t* sums;  // for kMended, which moves it on
  // Only for a depthwise layer. The loop counts `rows` down.
  int32_t rows, next_tap_row, next_pixel, next_row;
  int32_t last_shift;  // fraction bits beyond 36
};

// Convolutions of 8 to 40 taps, deeper ones with an even and an odd number of eights, and
// depthwise windows.
constexpr int32_t kDeepLoops = kMostUnrolledTaps / kLanes, kDepthwiseLoops = kDeepLoops + 2;
constexpr int32_t kLoops = kDepthwiseLoops + 3;

extern "C" {

extern const void* const ocelli_pie_loops[kLoops][3];  // and by Finish

// From a record at any address to the form that a Pass reads.
void ocelli_pie_widen(const uint8_t* record, uint8_t* widened, int32_t taps, Finish finish);

// Input and output are aligned to eight bytes.
void ocelli_pie_filter(Pass* pass);

// Copies `count` runs of `bytes`, a multiple of eight. Only the destinations need be aligned to it.
void ocelli_pie_gather(int8_t* to, int32_t to_step, const int8_t* from, int32_t from_step,
                       int32_t count, int32_t bytes);

// Sets every halfword of some vectors to 256 times `value`.
void ocelli_pie_fill(int8_t* to, int32_t vectors, int32_t value);

// Eight bytes of each pixel become a vector of 256 times those. `to_gap` follows each row. The
// first needs its pixels aligned to eight bytes.
void ocelli_pie_stage(int8_t* to, int32_t to_gap, const int8_t* from, int32_t from_step,
                      int32_t width, int32_t rows);
void ocelli_pie_stage_unaligned(int8_t* to, int32_t to_gap, const int8_t* from, int32_t from_step,
                                int32_t width, int32_t rows);

}  // extern "C"

}  // namespace ocelli::nn::pie
