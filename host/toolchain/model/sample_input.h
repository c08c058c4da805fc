// Something to feed a model when only its speed matters.
#pragma once

#include <cstdint>
#include <vector>

#include "host/toolchain/model/graph.h"

namespace ocelli {

// Joined inputs, the same noise every time. Floats lie between -1 and 1.
std::vector<uint8_t> sample_input(const Graph& graph);

}  // namespace ocelli
