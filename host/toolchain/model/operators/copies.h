// Operators that only move elements. Each is one or more copies between strided views.
#pragma once

#include "host/toolchain/model/operators/row.h"

namespace ocelli::operators {

using Parts = std::vector<form::Copy>;

inline std::span<const int32_t> integers(const Graph& graph, const Op& op, int operand,
                                         const char* what, size_t count) {
  const auto values = graph.input(op, operand).values<int32_t>();
  if (values.size() != count) throw Error("{} has {} values, not {}", what, values.size(), count);
  return values;
}

inline int version_by_rank(const Graph& graph, const Op& op) {
  const size_t rank = graph.input(op).shape.size();
  return rank > 5 && op.kind == kTranspose ? 6 : rank > 4 ? 4 : 2;
}

inline OpTraits row(Kind<kReshape>) {
  const auto shapes = [](const Graph& graph, const Op& op) {
    if (graph.output(op).elements() != graph.input(op).elements()) {
      throw Error("{} cannot be reshaped to {}", shape_text(graph.input(op).shape),
                  shape_text(graph.output(op).shape));
    }
    return Shapes{graph.output(op).shape};
  };
  const auto parts = [](const Graph& graph, const Op& op) {
    return Parts{{0, 0, paste(graph.input(op).shape, graph.input(op).shape, {})}};
  };
  return {.builtin = "RESHAPE",
          .version = always(1),
          .operands = {{kComputed}},
          .shapes = shapes,
          .form = form::Copies{parts},
          .size_operand = SizeOperand::kShape};
}

inline Shapes padded_shape(const Graph& graph, const Op& op) {
  constexpr int kMaxPadding = 1 << 20;
  Shape shape = graph.input(op).shape;
  const auto paddings = integers(graph, op, 1, "paddings", 2 * shape.size());
  if (op.inputs.size() > 2 && graph.input(op, 2).elements() != 1) {
    throw Error("the value to pad with must be a single number");
  }
  for (size_t i = 0; i < paddings.size(); ++i) {
    if (paddings[i] < 0 || paddings[i] > kMaxPadding) {
      throw Error("padding {} is outside 0 to {}", paddings[i], kMaxPadding);
    }
    shape[i / 2] += paddings[i];
  }
  return {shape};
}

inline OpTraits row(Kind<kPad>) {
  const auto parts = [](const Graph& graph, const Op& op) {
    const auto paddings = graph.input(op, 1).values<int32_t>();
    Shape corner;
    for (size_t i = 0; i < paddings.size(); i += 2) corner.push_back(paddings[i]);
    return Parts{{0, 0, paste(graph.input(op).shape, graph.output(op).shape, corner)}};
  };
  return {.builtin = "PAD",
          .version = version_by_rank,
          .operands = {.inputs = {kComputed, kIntegers, kConstant}, .last_is_optional = true},
          .shapes = padded_shape,
          .form = form::Copies{parts, pad_value}};
}

inline Shapes concatenated_shape(const Graph& graph, const Op& op) {
  Shape shape = graph.input(op).shape;
  const int axis = op.get<AxisOptions>().axis;
  if (axis != resolve_axis(axis, shape.size())) throw Error("its axis is negative");
  if (op.activation != Activation::kNone) {
    throw Error("it has a fused activation; make that an operator of its own");
  }
  int64_t total = 0;
  for (const int input : op.inputs) {
    const Shape& part = graph.tensors[input].shape;
    if (part.size() == shape.size()) total += shape[axis] = part[axis];
    if (part != shape || total > INT32_MAX) {
      throw Error("{} and {} cannot be joined along axis {}", shape_text(graph.input(op).shape),
                  shape_text(part), axis);
    }
  }
  shape[axis] = total;
  return {shape};
}

// The copies of `tensors` into `whole`, side by side along `axis`.
inline Parts side_by_side(const Graph& graph, const std::vector<int>& tensors, const Shape& whole,
                          int axis) {
  Parts parts;
  Shape corner(whole.size());
  for (const int tensor : tensors) {
    const Shape& shape = graph.tensors[tensor].shape;
    parts.push_back({static_cast<int>(parts.size()), 0, paste(shape, whole, corner)});
    corner[axis] += shape[axis];
  }
  return parts;
}

inline OpTraits row(Kind<kConcatenation>) {
  const auto parts = [](const Graph& graph, const Op& op) {
    return side_by_side(graph, op.inputs, graph.output(op).shape, op.get<AxisOptions>().axis);
  };
  const auto read = [](const schema::ConcatenationOptions& table, const Graph& graph, Op& op) {
    const int rank = op.inputs.empty() ? 0 : graph.input(op).shape.size();
    op.options = AxisOptions{table.axis() + (table.axis() < 0 ? rank : 0)};
    op.activation = activation(table.activation());
  };
  const auto write = [](File& file, const Graph&, const Op& op) {
    return schema::CreateConcatenationOptions(file, op.get<AxisOptions>().axis);
  };
  return {.builtin = "CONCATENATION",
          .version = always(2),
          .operands = {.inputs = {kEither}, .last_repeats = true},
          .shapes = concatenated_shape,
          .form = form::Copies{parts},
          .check = require_same_quantisation,
          .options = stored_as<schema::ConcatenationOptions>(read, write)};
}

inline int split_axis(const Graph& graph, const Op& op) {
  return resolve_axis(integers(graph, op, 0, "the axis", 1)[0], graph.input(op, 1).shape.size());
}

inline OpTraits row(Kind<kSplit>) {
  const auto shapes = [](const Graph& graph, const Op& op) {
    Shape shape = graph.input(op, 1).shape;
    int& extent = shape[split_axis(graph, op)];
    const int count = op.outputs.size();
    if (extent % count != 0) throw Error("{} does not split into {} equal parts", extent, count);
    extent /= count;
    return Shapes(count, shape);
  };
  const auto parts = [](const Graph& graph, const Op& op) {
    Parts all = side_by_side(graph, op.outputs, graph.input(op, 1).shape, split_axis(graph, op));
    for (auto& [from, to, copy] : all) to = std::exchange(from, 1), std::swap(copy.from, copy.to);
    return all;
  };
  const auto write = [](File& file, const Graph&, const Op& op) {
    return schema::CreateSplitOptions(file, op.outputs.size());
  };
  return {.builtin = "SPLIT",
          .version = always(2),
          .operands = {{kIntegers, kComputed}},
          .shapes = shapes,
          .form = form::Copies{parts},
          .options = stored_as<schema::SplitOptions>([](auto&...) {}, write)};
}

inline std::vector<SliceAxis> slice_axes(const Graph& graph, const Op& op) {
  const Shape& shape = graph.input(op).shape;
  const auto [begin_mask, end_mask, shrink_mask] = op.get<SliceOptions>();
  const size_t listed = std::min(graph.input(op, 1).values<int32_t>().size(), shape.size());
  const auto begins = integers(graph, op, 1, "begin", listed);
  const auto ends = integers(graph, op, 2, "end", listed);
  const auto steps = integers(graph, op, 3, "strides", listed);
  std::vector<SliceAxis> axes;
  for (size_t d = 0; d < listed; ++d) {
    const int extent = shape[d];
    const int step = std::clamp(steps[d], -extent, extent);
    if (step == 0) throw Error("the stride of dimension {} is 0", d);
    // Going backwards, both bounds lie one lower.
    const int low = step > 0 ? 0 : -1;
    const auto bound = [&](int i) { return std::clamp(i < 0 ? i + extent : i, low, low + extent); };
    const int start = begin_mask >> d & 1 ? (step > 0 ? 0 : extent - 1) : bound(begins[d]);
    int end = end_mask >> d & 1 ? (step > 0 ? extent : -1) : bound(ends[d]);
    if (shrink_mask >> d & 1) end = std::min(start + 1, extent);
    const int count = (end - start + step - (step > 0 ? 1 : -1)) / step;
    if (count < 1) throw Error("it takes nothing from dimension {}", d);
    axes.push_back({start, step, count});
  }
  if (shrink_mask >> listed != 0) throw Error("shrink_axis_mask names a dimension it lacks");
  for (size_t d = listed; d < shape.size(); ++d) axes.push_back({0, 1, shape[d]});
  return axes;
}

inline OpTraits row(Kind<kStridedSlice>) {
  const auto shapes = [](const Graph& graph, const Op& op) {
    Shape shape;
    for (int d = 0; const SliceAxis& axis : slice_axes(graph, op)) {
      if ((op.get<SliceOptions>().shrink_mask >> d++ & 1) == 0) shape.push_back(axis.count);
    }
    return Shapes{shape};
  };
  const auto parts = [](const Graph& graph, const Op& op) {
    return Parts{{0, 0, slice(graph.input(op).shape, slice_axes(graph, op))}};
  };
  const auto read = [](const schema::SliceOptions& table, const Graph&, Op& op) {
    if (table.ellipsis_mask() != 0 || table.new_axis_mask() != 0 || table.offset()) {
      throw Error(
          "ellipsis_mask, new_axis_mask and offset are not supported; name every dimension");
    }
    op.options = SliceOptions{table.begin_mask(), table.end_mask(), table.shrink_mask()};
  };
  const auto write = [](File& file, const Graph&, const Op& op) {
    const auto [begin_mask, end_mask, shrink_mask] = op.get<SliceOptions>();
    return schema::CreateSliceOptions(file, begin_mask, end_mask, 0, 0, shrink_mask);
  };
  return {.builtin = "STRIDED_SLICE",
          .version = version_by_rank,
          .operands = {{kComputed, kIntegers, kIntegers, kIntegers}},
          .shapes = shapes,
          .form = form::Copies{parts},
          .options = stored_as<schema::SliceOptions>(read, write)};
}

inline OpTraits row(Kind<kSpaceToDepth>) {
  const auto shapes = [](const Graph& graph, const Op& op) {
    const Shape& image = image_shape(graph, op);
    const int block = op.get<BlockOptions>().block_size;
    if (block < 1 || image[1] % block != 0 || image[2] % block != 0) {
      throw Error("block size {} does not divide {}x{}", block, image[1], image[2]);
    }
    return Shapes{{1, image[1] / block, image[2] / block, image[3] * block * block}};
  };
  const auto parts = [](const Graph& graph, const Op& op) {
    const Shape& image = graph.input(op).shape;
    const int block = op.get<BlockOptions>().block_size;
    const Shape blocks{image[1] / block, block, image[2] / block, block, image[3]};
    return Parts{{0, 0, permute(blocks, Shape{0, 2, 1, 3, 4})}};
  };
  return {.builtin = "SPACE_TO_DEPTH",
          .version = always(2),
          .operands = {{kComputed}},
          .shapes = shapes,
          .form = form::Copies{parts},
          .options = stored_as<BlockOptions>(&schema::SpaceToDepthOptions::block_size,
                                             schema::CreateSpaceToDepthOptions)};
}

inline OpTraits row(Kind<kTranspose>) {
  const auto shapes = [](const Graph& graph, const Op& op) {
    const Shape& input = graph.input(op).shape;
    Shape shape;
    unsigned seen = 0;
    for (const int listed : integers(graph, op, 1, "the permutation", input.size())) {
      const int axis = resolve_axis(listed, input.size());
      if (seen >> axis & 1) throw Error("the permutation names axis {} twice", axis);
      seen |= 1U << axis;
      shape.push_back(input[axis]);
    }
    return Shapes{shape};
  };
  const auto parts = [](const Graph& graph, const Op& op) {
    return Parts{{0, 0, permute(graph.input(op).shape, graph.input(op, 1).values<int32_t>())}};
  };
  return {.builtin = "TRANSPOSE",
          .version = version_by_rank,
          .operands = {{kComputed, kIntegers}},
          .shapes = shapes,
          .form = form::Copies{parts}};
}

}  // namespace ocelli::operators
