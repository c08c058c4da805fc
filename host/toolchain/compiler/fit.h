// Compiles a model for one of the boards of host/toolchain/model/boards.h, or says why it does not
// fit.
#pragma once

#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/model/boards.h"

namespace ocelli {

// The engine's code is smaller than this on every microcontroller.
constexpr size_t kMaxEngineCodeBytes = size_t{96} << 10;

struct BoardFit {
  CompiledModel model;
  bool needs_external_ram = false;
};

// Keeps the arena on the chip if any plan allows that. The board sets the target, and the fast
// region unless `options` has one. The Error names the layer at fault and what would fit.
BoardFit fit_board(const Graph& graph, const BoardSpec& board, CompileOptions options = {});

// Sentences to follow that Error: the boards that take the model, and how to get one for `board`.
std::string what_would_fit(const Graph& graph, const BoardSpec& board,
                           const CompileOptions& options);

}  // namespace ocelli
