// The checks that let the compiler and the reference interpreter trust a graph.
#pragma once

#include "host/toolchain/model/graph.h"

namespace ocelli {

constexpr int kMaxOperators = 1 << 14;
constexpr int kMaxTensors = 1 << 16;
constexpr int64_t kMaxTensorBytes = 1 << 27;
constexpr int64_t kMaxGraphBytes = 1 << 30;  // of all tensors together

// Throws an Error that names the operator or tensor at fault. After it:
// - Every tensor has rank 6 at most and is not empty. Images have a batch size of 1.
// - Computed tensors are int8, but for those that QUANTIZE and DEQUANTIZE read and write. Each is
//   written once, before it is read. Inputs and outputs are distinct, and not constant.
// - Operands and shapes are as the operator's row says, and at least one operand is computed.
// - The functions of geometry.h and parameters.h succeed.
void validate(const Graph& graph);

// The number and types of `op`'s inputs, which OpTraits::shapes relies on.
void validate_operands(const Graph& graph, const Op& op);

// Shape, data and quantisation.
void validate_tensor(const Tensor& tensor);

}  // namespace ocelli
