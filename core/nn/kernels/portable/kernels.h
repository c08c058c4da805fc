// Kernels in plain C++, tiled for the registers of a 32-bit scalar core such as the ESP32's or a
// RISC-V. They take any shape and any constants, so the other sets lean on them for rare cases.
#pragma once

#include "core/nn/kernels/kernel_set.h"
#include "core/nn/kernels/portable/format.h"

namespace ocelli::nn::portable {

// Whether `records` are whole, with `weights` weights each, and name channels below `channels`.
bool are_channels(Span<const uint8_t> records, int32_t weights, int32_t channels);

inline int32_t saturate(int32_t value) {
#if defined(__ARM_FEATURE_SAT) && !defined(__clang__) && __GNUC__ < 10
  asm("ssat %0, #8, %0" : "+r"(value) : : "cc");  // the built-in below came with GCC 10
  return value;
#elif defined(__ARM_FEATURE_SAT)
  // In a loop, compilers hoist the two bounds and then miss that this is one instruction.
  return static_cast<int32_t>(__builtin_arm_ssat(value, 8));
#else
  return std::clamp<int32_t>(value, INT8_MIN, INT8_MAX);
#endif
}

inline int32_t finish(int32_t sum, Rescale by, int32_t zero_point) {
  return reference::requantize(sum, by, {zero_point, INT8_MIN, INT8_MAX});
}

// Both make the channels that the job's weights name, which need not be all of them. A matrix
// product's output may be staged planes.
bool accepts_matmul(const FilterJob& job);
void matmul(const FilterJob& job);

bool accepts_depthwise(const FilterJob& job);
void depthwise(const FilterJob& job);

void add(const reference::AddParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count);
void mul(const reference::MulParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count);
void linear_sum(const LinearSum& sum, const int8_t* a, const int8_t* b, int8_t* output,
                int32_t count);
void maximum(const int8_t* a, const int8_t* b, int8_t* output, int32_t count);
void look_up(const int8_t* table, const int8_t* input, int8_t* output, int32_t count);
void quantize(const reference::QuantizeParameters& p, const float* input, int8_t* output,
              int32_t count);

}  // namespace ocelli::nn::portable
