// Merges layers into their neighbours, so that the tensors between them never exist.
#pragma once

#include "host/toolchain/compiler/program.h"

namespace ocelli::compiler {

// Drops layers that no output depends on. Makes activations, sums and products the tails of the
// layers before them, and has layers write straight into a concatenation.
void fold(Program& program);

// Has convolutions write the staged inputs of depthwise layers, whose kernels have been selected.
// Drops the stage layers of kernels that need none.
void fold_staging(Program& program, const Backend& backend);

}  // namespace ocelli::compiler
