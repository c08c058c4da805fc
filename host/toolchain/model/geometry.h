// Where each operator reads and writes: output shapes, windows and strided views.
#pragma once

#include <vector>

#include "core/nn/reference/strided.h"
#include "core/nn/reference/window.h"
#include "host/toolchain/model/graph.h"

namespace ocelli {

namespace reference = nn::reference;

// The shape that each of `op`'s outputs must have. Throws if shapes, options or constant operands
// do not go together; the operands' number and types must have been checked. Once this has passed,
// the functions below cannot fail.
Shape output_shape(const Graph& graph, const Op& op);

// For convolutions, pooling, and fully connected layers, whose batch becomes the width.
reference::Window window(const Graph& graph, const Op& op);

reference::ResizeParameters resize_parameters(const Graph& graph, const Op& op);

// For ADD and MUL.
reference::Broadcast broadcast(const Graph& graph, const Op& op);

// RESHAPE, TRANSPOSE, STRIDED_SLICE, SPACE_TO_DEPTH, PAD, SPLIT and CONCATENATION.
bool is_copy(OpKind kind);

struct Copy {
  int from, to;  // positions in Op::inputs and Op::outputs
  reference::CopyParameters parameters;
};

// The copies that make up such an operator. PAD's covers only the inside; see pad_value().
std::vector<Copy> copies(const Graph& graph, const Op& op);

// The elements that STRIDED_SLICE takes along one dimension: start, start + step, ...
struct SliceAxis {
  int start, step, count;
};
std::vector<SliceAxis> slice_axes(const Graph& graph, const Op& op);

int split_axis(const Graph& graph, const Op& op);  // never negative

// For each dimension of the input, whether MEAN reduces it.
std::vector<bool> mean_axes(const Graph& graph, const Op& op);

// Loops over, and a view of, a dense tensor.
reference::Extents extents_of(const Shape& shape);
reference::StridedView dense_view(const Shape& shape);

}  // namespace ocelli
