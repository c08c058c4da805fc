// What each layer of a plan does and costs, for people.
#pragma once

#include <vector>

#include "host/toolchain/compiler/compiler.h"
#include "host/toolchain/compiler/layout.h"

namespace ocelli::compiler {

std::vector<LayerReport> report(const Graph& graph, const Program& program, const Layout& layout);

}  // namespace ocelli::compiler
