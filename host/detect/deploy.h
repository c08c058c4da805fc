// The one plan that a model has on a board, so that every command reports the same figures.
#pragma once

#include "host/toolchain/compiler/fit.h"

namespace ocelli {

// A detector's plan carries its description, and takes its input row by row from the frame.
CompileOptions as_deployed(const Graph& model, CompileOptions options);

// Throws an Error that starts with "does not fit", and ends with what would.
BoardFit deploy(const Graph& model, const BoardSpec& board, const CompileOptions& options = {});

// Such as "about 81 ms an inference at 240 MHz, or 12.3 a second".
std::string speed_text(const BoardSpec& board, int64_t cycles);

}  // namespace ocelli
