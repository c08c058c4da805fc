// From operators to layers, one operator at a time.
#pragma once

#include "host/toolchain/compiler/program.h"
#include "host/toolchain/model/graph.h"

namespace ocelli::compiler {

Program lower(const Graph& graph, bool stream_input);

}  // namespace ocelli::compiler
