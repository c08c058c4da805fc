// Compiles a model for one of the boards of boards.h, or says why it does not fit.
#pragma once

#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/model/boards.h"

namespace ocelli {

// The engine's code is smaller than this on every microcontroller, and boards.cc leaves it room.
constexpr size_t kMaxEngineCodeBytes = size_t{96} << 10;

struct BoardFit {
  CompiledModel model;
  bool needs_external_ram = false;  // for its arena
};

// The board sets the target, the memory model, and the fast region unless `options` has one. The
// arena goes to external RAM only if no plan fits on the chip, or if that is clearly faster. The
// Error names the layer at fault.
BoardFit fit_board(const Graph& graph, const BoardSpec& board, CompileOptions options = {});

// Sentences to follow that Error: the boards that take the model, and how to get one for `board`.
std::string what_would_fit(const Graph& graph, const BoardSpec& board,
                           const CompileOptions& options);

}  // namespace ocelli
