// ADD and MUL on the ESP32-S3's vector unit, as KernelSet has them.
#pragma once

#include "core/nn/kernels/pie/groups.h"

namespace ocelli::nn::pie {

// How many of the elements the vector unit can take.
inline int32_t in_vectors(const int8_t* a, const int8_t* b, const int8_t* output, int32_t count) {
  return is_aligned(a, 0) && is_aligned(b, 0) && is_aligned(output, 0) ? count & -kLanes : 0;
}

void linear_sum(const LinearSum& sum, const int8_t* a, const int8_t* b, int8_t* output,
                int32_t count);
void add(const reference::AddParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count);
void mul(const reference::MulParameters& p, const int8_t* a, const int8_t* b, int8_t* output,
         int32_t count);

}  // namespace ocelli::nn::pie
