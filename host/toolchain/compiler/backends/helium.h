// The back end of core/nn/kernels/helium.
#pragma once

#include "host/toolchain/compiler/backends/backend.h"

namespace ocelli::compiler {

const Backend& helium_backend();

}  // namespace ocelli::compiler
