// Kernels for Helium, the vector extension of the Cortex-M55 and M85. format.h has the design.
#pragma once

#include "core/nn/kernels/helium/format.h"
#include "core/nn/kernels/kernel_set.h"

namespace ocelli::nn::helium {

bool accepts_matmul(const FilterJob& job);
void matmul(const FilterJob& job);

bool accepts_depthwise(const FilterJob& job);
void depthwise(const FilterJob& job);

}  // namespace ocelli::nn::helium
