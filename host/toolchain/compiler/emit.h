// Writes the bytes of core/nn/plan_format.h.
#pragma once

#include "host/toolchain/compiler/layout.h"

namespace ocelli::compiler {

Bytes emit(const Program& program, const Layout& layout, const CostModel& costs,
           const Bytes& attachment);

}  // namespace ocelli::compiler
