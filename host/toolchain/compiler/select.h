// Gives every layer its kernel: packed weights, scratch and a price in cycles.
#pragma once

#include "host/toolchain/compiler/program.h"

namespace ocelli::compiler {

void select_kernels(Program& program, const Backend& backend, const CostModel& costs);

}  // namespace ocelli::compiler
