// The back end of core/nn/kernels/vector.
#pragma once

#include "host/toolchain/compiler/backends/backend.h"

namespace ocelli::compiler {

// `set` is kAvx512, kAvx2 or kNeon.
const Backend& vector_backend(nn::KernelSetId set);

}  // namespace ocelli::compiler
