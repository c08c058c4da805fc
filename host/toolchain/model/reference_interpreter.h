// Runs a validated graph on the reference kernels, one whole tensor at a time. It is the oracle
// that the engine is held to on every target.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/toolchain/model/graph.h"

namespace ocelli {

// Inputs and outputs are raw tensors, joined in the graph's order.
std::vector<uint8_t> run_reference(const Graph& graph, std::span<const uint8_t> joined_inputs);

// `inputs` has the bytes of each of `op`'s computed inputs, in order; constants come from the
// graph. Returns one entry for each output.
std::vector<std::vector<uint8_t>> run_reference_op(
    const Graph& graph, const Op& op, const std::vector<std::span<const uint8_t>>& inputs);

}  // namespace ocelli
