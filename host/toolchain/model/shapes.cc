// The half of geometry.h that checks an operator and infers its output's shape.
#include <algorithm>

#include "host/base/error.h"
#include "host/toolchain/model/geometry.h"

namespace ocelli {
namespace {

// The most that a window may span, or step. It keeps window arithmetic far inside 32 bits.
constexpr int kMaxWindow = 2048;
constexpr int kMaxPadding = 1 << 20;

int rank(const Tensor& tensor) { return static_cast<int>(tensor.shape.size()); }

const Shape& image_shape(const Graph& graph, const Op& op) {
  const Shape& shape = graph.input(op).shape;
  if (shape.size() != 4 || shape[0] != 1) {
    throw Error("its input is {}, not 1xHxWxC; export the model with a batch size of 1",
                shape_text(shape));
  }
  return shape;
}

std::span<const int32_t> integers(const Graph& graph, const Op& op, int operand, const char* what,
                                  size_t count) {
  const auto values = graph.input(op, operand).values<int32_t>();
  if (values.size() != count) throw Error("{} has {} values, not {}", what, values.size(), count);
  return values;
}

int resolve_axis(int axis, int dimensions) {
  if (axis < -dimensions || axis >= dimensions) {
    throw Error("axis {} is not one of its input's {} dimensions", axis, dimensions);
  }
  return axis < 0 ? axis + dimensions : axis;
}

reference::WindowAxis window_axis(int input, int filter, int stride, int dilation,
                                  Padding padding) {
  const int64_t span = (int64_t{filter} - 1) * dilation + 1;
  if (std::min({filter, stride, dilation}) < 1 ||
      std::max<int64_t>({span, stride, dilation}) > kMaxWindow) {
    throw Error(
        "filter size {}, stride {} and dilation {} must each be 1 or more, and span {} at most",
        filter, stride, dilation, kMaxWindow);
  }
  if (padding == Padding::kValid && span > input) {
    throw Error("its window spans {}, more than the unpadded input's {}", span, input);
  }
  const int output = ((padding == Padding::kSame ? input - 1 : input - span) / stride) + 1;
  const int overhang = std::max<int>((output - 1) * stride + span - input, 0);
  return {input, output, filter, stride, dilation, overhang / 2};
}

reference::Window dense_window(const Tensor& input, const Tensor& weights) {
  if (rank(weights) != 2 || input.elements() % weights.shape[1] != 0) {
    throw Error("weights of {} do not fit an input of {}", shape_text(weights.shape),
                shape_text(input.shape));
  }
  const int batch = input.elements() / weights.shape[1];
  return {{1, 1, 1, 1, 1, 0}, {batch, batch, 1, 1, 1, 0}, weights.shape[1], weights.shape[0]};
}

Shape dense_shape(const Graph& graph, const Op& op) {
  const reference::Window dense = window(graph, op);
  if (!op.keep_dims) return {dense.x.output, dense.output_channels};
  Shape shape = graph.input(op).shape;
  if (shape.empty() || shape.back() != dense.input_channels) {
    throw Error("keep_num_dims needs an input that ends in {}", dense.input_channels);
  }
  shape.back() = dense.output_channels;
  return shape;
}

Shape broadcast_shape(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  Shape shape = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int& extent = shape[a.size() - b.size() + i];
    if (extent != b[i] && std::min(extent, b[i]) != 1) {
      throw Error("{} and {} do not broadcast", shape_text(a), shape_text(b));
    }
    extent = std::max(extent, b[i]);
  }
  return shape;
}

Shape padded_shape(const Graph& graph, const Op& op) {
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
  return shape;
}

Shape concatenated_shape(const Graph& graph, const Op& op) {
  Shape shape = graph.input(op).shape;
  if (op.axis != resolve_axis(op.axis, shape.size())) throw Error("its axis is negative");
  int64_t total = 0;
  for (const int input : op.inputs) {
    const Shape& part = graph.tensors[input].shape;
    if (part.size() == shape.size()) total += shape[op.axis] = part[op.axis];
    if (part != shape || total > INT32_MAX) {
      throw Error("{} and {} cannot be joined along axis {}", shape_text(graph.input(op).shape),
                  shape_text(part), op.axis);
    }
  }
  shape[op.axis] = total;
  return shape;
}

Shape split_shape(const Graph& graph, const Op& op) {
  Shape shape = graph.input(op, 1).shape;
  int& extent = shape[split_axis(graph, op)];
  const int parts = op.outputs.size();
  if (extent % parts != 0) throw Error("{} does not split into {} equal parts", extent, parts);
  extent /= parts;
  return shape;
}

Shape sliced_shape(const Graph& graph, const Op& op) {
  Shape shape;
  int dimension = 0;
  for (const SliceAxis& axis : slice_axes(graph, op)) {
    if ((op.shrink_mask >> dimension++ & 1) == 0) shape.push_back(axis.count);
  }
  return shape;
}

Shape stacked_shape(const Shape& image, int block) {
  if (block < 1 || image[1] % block != 0 || image[2] % block != 0) {
    throw Error("block size {} does not divide {}x{}", block, image[1], image[2]);
  }
  return {1, image[1] / block, image[2] / block, image[3] * block * block};
}

Shape transposed_shape(const Graph& graph, const Op& op) {
  const Shape& input = graph.input(op).shape;
  Shape shape;
  unsigned seen = 0;
  for (const int listed : integers(graph, op, 1, "the permutation", input.size())) {
    const int axis = resolve_axis(listed, input.size());
    if (seen >> axis & 1) throw Error("the permutation names axis {} twice", axis);
    seen |= 1U << axis;
    shape.push_back(input[axis]);
  }
  return shape;
}

Shape mean_shape(const Graph& graph, const Op& op) {
  const std::vector<bool> reduced = mean_axes(graph, op);
  Shape shape;
  for (size_t d = 0; d < reduced.size(); ++d) {
    if (!reduced[d] || op.keep_dims) shape.push_back(reduced[d] ? 1 : graph.input(op).shape[d]);
  }
  return shape;
}

}  // namespace

reference::Window window(const Graph& graph, const Op& op) {
  if (op.kind == OpKind::kFullyConnected) return dense_window(graph.input(op), graph.input(op, 1));
  const Shape& input = image_shape(graph, op);
  if (!has_weights(op.kind)) {
    return {window_axis(input[1], op.filter_height, op.stride_y, 1, op.padding),
            window_axis(input[2], op.filter_width, op.stride_x, 1, op.padding), input[3], input[3]};
  }
  const Shape& weights = graph.input(op, 1).shape;
  const bool depthwise = op.kind == OpKind::kDepthwiseConv;
  if (weights.size() != 4 ||
      (depthwise ? weights[0] != 1 || weights[3] % input[3] != 0 : weights[3] != input[3])) {
    throw Error("weights of {} do not fit an input of {}{}", shape_text(weights), shape_text(input),
                depthwise ? "" : "; a grouped convolution must be split into one for each group");
  }
  return {window_axis(input[1], weights[1], op.stride_y, op.dilation_y, op.padding),
          window_axis(input[2], weights[2], op.stride_x, op.dilation_x, op.padding), input[3],
          weights[depthwise ? 3 : 0]};
}

std::vector<SliceAxis> slice_axes(const Graph& graph, const Op& op) {
  const Shape& shape = graph.input(op).shape;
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
    const int start = op.begin_mask >> d & 1 ? (step > 0 ? 0 : extent - 1) : bound(begins[d]);
    int end = op.end_mask >> d & 1 ? (step > 0 ? extent : -1) : bound(ends[d]);
    if (op.shrink_mask >> d & 1) end = std::min(start + 1, extent);
    const int count = (end - start + step - (step > 0 ? 1 : -1)) / step;
    if (count < 1) throw Error("it takes nothing from dimension {}", d);
    axes.push_back({start, step, count});
  }
  if (op.shrink_mask >> listed != 0) throw Error("shrink_axis_mask names a dimension it lacks");
  for (size_t d = listed; d < shape.size(); ++d) axes.push_back({0, 1, shape[d]});
  return axes;
}

int split_axis(const Graph& graph, const Op& op) {
  return resolve_axis(integers(graph, op, 0, "the axis", 1)[0], rank(graph.input(op, 1)));
}

std::vector<bool> mean_axes(const Graph& graph, const Op& op) {
  std::vector<bool> reduced(rank(graph.input(op)));
  for (const int axis : graph.input(op, 1).values<int32_t>()) {
    reduced[resolve_axis(axis, reduced.size())] = true;
  }
  return reduced;
}

Shape output_shape(const Graph& graph, const Op& op) {
  using enum OpKind;
  switch (op.kind) {
    case kConv:
    case kDepthwiseConv:
    case kMaxPool:
    case kAveragePool: {
      const reference::Window sliding = window(graph, op);
      return {1, sliding.y.output, sliding.x.output, sliding.output_channels};
    }
    case kFullyConnected:
      return dense_shape(graph, op);
    case kAdd:
    case kMul:
      return broadcast_shape(graph.input(op, 0).shape, graph.input(op, 1).shape);
    case kPad:
      return padded_shape(graph, op);
    case kConcatenation:
      return concatenated_shape(graph, op);
    case kSplit:
      return split_shape(graph, op);
    case kStridedSlice:
      return sliced_shape(graph, op);
    case kSpaceToDepth:
      return stacked_shape(image_shape(graph, op), op.block_size);
    case kTranspose:
      return transposed_shape(graph, op);
    case kMean:
      return mean_shape(graph, op);
    case kReshape:
      if (graph.output(op).elements() != graph.input(op).elements()) {
        throw Error("{} cannot be reshaped to {}", shape_text(graph.input(op).shape),
                    shape_text(graph.output(op).shape));
      }
      return graph.output(op).shape;
    case kResizeNearest: {
      const Shape& size = graph.output(op).shape;
      if (size.size() != 4) throw Error("its output is {}, not 1xHxWxC", shape_text(size));
      return {1, size[1], size[2], image_shape(graph, op)[3]};
    }
    case kSoftmax:
      if (graph.input(op).shape.empty()) throw Error("its input is a scalar, not a vector");
      [[fallthrough]];
    default:
      return graph.input(op).shape;
  }
}

}  // namespace ocelli
