// The half of geometry.h that turns a checked operator into strided views.
#include <algorithm>

#include "host/toolchain/model/geometry.h"

namespace ocelli {
namespace {

using reference::CopyParameters;
using reference::kMaxRank;
using reference::StridedView;

// Where dimension 0 of `shape` sits among the kMaxRank loops.
int first_loop(const Shape& shape) { return kMaxRank - static_cast<int>(shape.size()); }

CopyParameters dense_copy(const Shape& shape) {
  return {extents_of(shape), dense_view(shape), dense_view(shape)};
}

// Copies the whole of `part` to the place in `whole` that starts at `corner`.
CopyParameters paste(const Shape& part, const Shape& whole, const Shape& corner) {
  CopyParameters copy{extents_of(part), dense_view(part), dense_view(whole)};
  for (size_t d = 0; d < corner.size(); ++d) {
    copy.to.offset += corner[d] * copy.to.strides[first_loop(whole) + d];
  }
  return copy;
}

std::vector<CopyParameters> paste_in_a_row(const Graph& graph, const std::vector<int>& parts,
                                           const Shape& whole, int axis) {
  std::vector<CopyParameters> pastes;
  Shape corner(whole.size());
  for (const int part : parts) {
    pastes.push_back(paste(graph.tensors[part].shape, whole, corner));
    corner[axis] += graph.tensors[part].shape[axis];
  }
  return pastes;
}

CopyParameters permute(const Shape& input, std::span<const int32_t> order) {
  const int rank = input.size();
  const StridedView dense = dense_view(input);
  Shape output;
  StridedView from{};
  for (const int listed : order) {
    const int axis = (listed + rank) % rank;
    from.strides[first_loop(input) + output.size()] = dense.strides[first_loop(input) + axis];
    output.push_back(input[axis]);
  }
  return {extents_of(output), from, dense_view(output)};
}

CopyParameters slice(const Shape& input, const std::vector<SliceAxis>& axes) {
  Shape output;
  StridedView from = dense_view(input);
  for (const SliceAxis& axis : axes) {
    int32_t& stride = from.strides[first_loop(input) + output.size()];
    from.offset += axis.start * stride;
    stride *= axis.step;
    output.push_back(axis.count);
  }
  return {extents_of(output), from, dense_view(output)};
}

CopyParameters single_copy(const Graph& graph, const Op& op) {
  const Shape& input = graph.input(op).shape;
  switch (op.kind) {
    case OpKind::kTranspose:
      return permute(input, graph.input(op, 1).values<int32_t>());
    case OpKind::kStridedSlice:
      return slice(input, slice_axes(graph, op));
    case OpKind::kSpaceToDepth: {
      const int block = op.block_size;
      constexpr int32_t kOrder[] = {0, 2, 1, 3, 4};
      return permute({input[1] / block, block, input[2] / block, block, input[3]}, kOrder);
    }
    case OpKind::kPad: {
      Shape corner(input.size());
      for (size_t d = 0; d < corner.size(); ++d) {
        corner[d] = graph.input(op, 1).values<int32_t>()[2 * d];
      }
      return paste(input, graph.output(op).shape, corner);
    }
    default:
      return dense_copy(input);
  }
}

StridedView broadcast_view(const Shape& shape) {
  StridedView view = dense_view(shape);
  const reference::Extents extents = extents_of(shape);
  for (int d = 0; d < kMaxRank; ++d) {
    if (extents.of[d] == 1) view.strides[d] = 0;
  }
  return view;
}

reference::ResizeAxis resize_axis(int input, int output, const Op& op) {
  const int corner = op.align_corners && output > 1 ? 1 : 0;
  return {input, output, static_cast<float>(input - corner) / static_cast<float>(output - corner),
          op.half_pixel_centres ? 0.5F : 0.0F, op.align_corners ? 1 : 0};
}

}  // namespace

reference::Extents extents_of(const Shape& shape) {
  reference::Extents extents{};
  std::ranges::fill(extents.of, 1);
  std::ranges::copy(shape, extents.of + first_loop(shape));
  return extents;
}

StridedView dense_view(const Shape& shape) {
  const reference::Extents extents = extents_of(shape);
  StridedView view{};
  for (int d = kMaxRank - 1, stride = 1; d >= 0; stride *= extents.of[d--])
    view.strides[d] = stride;
  return view;
}

reference::ResizeParameters resize_parameters(const Graph& graph, const Op& op) {
  const Shape& input = graph.input(op).shape;
  const Shape& output = graph.output(op).shape;
  return {resize_axis(input[1], output[1], op), resize_axis(input[2], output[2], op), input[3]};
}

reference::Broadcast broadcast(const Graph& graph, const Op& op) {
  return {extents_of(graph.output(op).shape), broadcast_view(graph.input(op, 0).shape),
          broadcast_view(graph.input(op, 1).shape)};
}

bool is_copy(OpKind kind) {
  using enum OpKind;
  return kind == kReshape || kind == kTranspose || kind == kStridedSlice || kind == kSpaceToDepth ||
         kind == kPad || kind == kSplit || kind == kConcatenation;
}

std::vector<Copy> copies(const Graph& graph, const Op& op) {
  std::vector<Copy> all;
  int part = 0;
  if (op.kind == OpKind::kConcatenation) {
    for (const auto& copy : paste_in_a_row(graph, op.inputs, graph.output(op).shape, op.axis)) {
      all.push_back({part++, 0, copy});
    }
  } else if (op.kind == OpKind::kSplit) {
    const Shape& whole = graph.input(op, 1).shape;
    for (const auto& copy : paste_in_a_row(graph, op.outputs, whole, split_axis(graph, op))) {
      all.push_back({1, part++, {copy.extents, copy.to, copy.from}});
    }
  } else {
    all.push_back({0, 0, single_copy(graph, op)});
  }
  return all;
}

}  // namespace ocelli
