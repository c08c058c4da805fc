#include "host/toolchain/compiler/lower.h"

#include <algorithm>

#include "host/base/error.h"
#include "host/toolchain/compiler/lower_copy.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/parameters.h"

namespace ocelli::compiler {
namespace {

using enum nn::LayerKind;

// A shape as an image: its last two dimensions are the width and the channels.
Access image_of(const Shape& shape, int element_bytes = 1) {
  Access image{.height = 1, .width = 1, .channels = 1, .element_bytes = element_bytes};
  for (const int extent : shape) {
    image.height *= std::exchange(image.width, std::exchange(image.channels, extent));
  }
  return image;
}

Access image_of(const Tensor& tensor) {
  return image_of(tensor.shape, static_cast<int>(nn::element_bytes(tensor.type)));
}

Access as_one_row(Access image) {
  image.width *= std::exchange(image.height, 1);
  return image;
}

Table clamping(const reference::OutputRange& range) {
  return tabulate([&](int8_t x) { return std::clamp<int>(x, range.min, range.max); });
}

// The transposition that puts the dimensions that MEAN reduces before those it keeps.
reference::CopyParameters reduced_first(const reference::MeanParameters& mean) {
  reference::CopyParameters copy{{}, mean.input, {}};
  int32_t stride = 1;
  for (const reference::Extents& group : {mean.kept, mean.reduced}) {
    for (int d = reference::kMaxRank - 1; d >= 0; stride *= group.of[d--]) {
      copy.extents.of[d] = mean.kept.of[d] * mean.reduced.of[d];
      if (group.of[d] > 1) copy.to.strides[d] = stride;
    }
  }
  return copy;
}

class Lowering {
 public:
  explicit Lowering(const Graph& graph)
      : graph_(graph), storage_of_(graph.tensors.size(), kNone), producer_(graph.tensors.size()) {}

  Program run(bool stream_input) {
    for (const int tensor : graph_.inputs) {
      const bool streamed = stream_input && program_.inputs.empty();
      const Access rows = write(tensor);
      program_.inputs.push_back(port(tensor, !streamed));
      if (streamed) program_.layers.push_back({.kind = kInput, .output = rows});
    }
    for (const Op& op : graph_.ops) {
      ops_ = {index_of(op)};
      std::visit([&](const auto& form) { lower(form, op); }, traits(op.kind).form);
      for (const int tensor : op.outputs) producer_[tensor] = &op;
    }
    for (const int tensor : graph_.outputs) program_.outputs.push_back(port(tensor, true));
    return std::move(program_);
  }

 private:
  int index_of(const Op& op) const { return static_cast<int>(&op - graph_.ops.data()); }

  PortStorage port(int index, bool whole) {
    const Tensor& tensor = graph_.tensors[index];
    const Access image = image_of(tensor);
    program_.storages[storage_of_[index]].is_port |= whole;
    return {
        {tensor.type, image.height, image.width, image.channels, tensor.scale(), tensor.zero_point},
        storage_of_[index],
        !whole};
  }

  // Gives `image` a new storage.
  Access fresh(Access image) {
    if (image.height > UINT16_MAX) {
      throw Error("a tensor has {} rows; the limit is {}", image.height, UINT16_MAX);
    }
    image.storage = static_cast<int>(program_.storages.size());
    program_.storages.push_back(
        {image.height, static_cast<int>(image.row_elements() * image.element_bytes)});
    return image;
  }

  Access write(int tensor, Access image) {
    image = fresh(image);
    storage_of_[tensor] = image.storage;
    return image;
  }
  Access write(int tensor) { return write(tensor, image_of(graph_.tensors[tensor])); }

  Access read(int tensor, Access image) {
    if (storage_of_[tensor] == kNone) {
      program_.storages[write(tensor).storage].constant = graph_.tensors[tensor].data;
    }
    image.storage = storage_of_[tensor];
    return image;
  }
  Access read(int tensor) { return read(tensor, image_of(graph_.tensors[tensor])); }

  LoweredLayer& add(LoweredLayer layer) {
    layer.ops = ops_;
    if (layer.reads.empty()) layer.reads = same_rows(layer.output.height);
    return program_.layers.emplace_back(std::move(layer));
  }

  // A layer from `op`'s first input to its output.
  LoweredLayer& add(nn::LayerKind kind, const Op& op, Bytes parameters = {}) {
    return add({.kind = kind,
                .input = read(op.inputs[0]),
                .output = write(op.outputs[0]),
                .parameters = std::move(parameters)});
  }

  // A copy into a new storage.
  Access add_copy(const reference::CopyParameters& copy, Access from, const Access& to) {
    const bool rows = passes_rows(copy, from, to);
    Access result = fresh(rows ? to : as_one_row(to));
    add(copy_layer(copy, rows ? from : as_one_row(from), result, -1));
    result.height = to.height, result.width = to.width;
    return result;
  }

  // There is one lower() for each form of operator.
  void lower(const form::Unary& unary, const Op& op) {
    const auto function = unary.function(graph_, op);
    const int mask = graph_.input(op).type == ElementType::kUint8 ? 0xFF : -1;
    add(kMap, op).tail.append(tabulate([&](int8_t x) { return function(x & mask); }));
  }

  void lower(const form::Quantize& form, const Op& op) {
    if (graph_.input(op).is_8_bit()) return lower(form.from_8_bit, op);
    add(kQuantize, op, bytes_of(quantize_parameters(graph_, op)));
  }

  void lower(form::Dequantize, const Op& op) {
    add(kDequantize, op, bytes_of(quantize_parameters(graph_, op)));
  }

  void lower(const form::Copies& copies, const Op& op) {
    if (op.kind == OpKind::kReshape ||
        (op.kind == OpKind::kPad && graph_.input(op).shape == graph_.output(op).shape)) {
      storage_of_[op.outputs[0]] = read(op.inputs[0]).storage;
      return;
    }
    const std::vector<form::Copy> parts = copies.parts(graph_, op);
    const bool rows = std::ranges::all_of(parts, [&](const form::Copy& part) {
      return passes_rows(part.parameters, read(op.inputs[part.from]),
                         image_of(graph_.output(op, part.to)));
    });
    const auto as_passed = [&](const Access& image) { return rows ? image : as_one_row(image); };
    std::vector<Access> outputs;
    outputs.reserve(op.outputs.size());
    for (const int tensor : op.outputs) {
      outputs.push_back(write(tensor, as_passed(image_of(graph_.tensors[tensor]))));
    }
    const int fill = copies.fill ? static_cast<uint8_t>(copies.fill(graph_, op)) : -1;
    const bool by_channel = rows && op.kind == OpKind::kConcatenation &&
                            op.get<AxisOptions>().axis + 1 == std::ssize(graph_.output(op).shape);
    for (const auto& [from, to, copy] : parts) {
      LoweredLayer& layer =
          add(copy_layer(copy, as_passed(read(op.inputs[from])), outputs[to], fill));
      if (by_channel) layer.pastes_at = copy.to.offset;
    }
  }

  // Reads through any PAD that does no more than a window's own padding does.
  int fold_padding(int tensor, nn::FilterParameters& p) {
    for (const Op* pad = producer_[tensor]; pad != nullptr && pad->kind == OpKind::kPad;
         pad = producer_[tensor]) {
      const Shape& shape = graph_.input(*pad).shape;
      if (shape.back() != p.window.input_channels ||
          pad_value(graph_, *pad) != p.input_zero_point) {
        break;
      }
      const auto paddings = graph_.input(*pad, 1).values<int32_t>();
      p.window.y.input = shape[1], p.window.y.padding += paddings[2];
      p.window.x.input = shape[2], p.window.x.padding += paddings[4];
      ops_.insert(ops_.begin(), index_of(*pad));
      tensor = pad->inputs[0];
    }
    return tensor;
  }

  void lower(form::Filter, const Op& op) {
    Filter filter = make_filter(graph_, op);
    reference::Window& window = filter.parameters.window;
    const int tensor = op.kind == OpKind::kFullyConnected
                           ? op.inputs[0]
                           : fold_padding(op.inputs[0], filter.parameters);
    LoweredLayer layer{.kind = kConv, .reads = window_rows(window.y)};
    layer.input = read(tensor, image_of({window.y.input, window.x.input, window.input_channels}));

    // With one input channel, a depthwise convolution is a dense one.
    if (op.kind == OpKind::kDepthwiseConv && window.input_channels > 1) {
      layer.kind = kDepthwise;
      const std::vector<int> ops = std::exchange(ops_, {index_of(op)});
      if (window.output_channels > window.input_channels) {
        layer.input = repeat_channels(layer.input, window.output_channels / window.input_channels);
        window.input_channels = window.output_channels;
      }
      layer.input =
          add({.kind = kStage, .input = layer.input, .output = fresh(layer.input)}).output;
      ops_ = ops;
    }
    layer.output =
        write(op.outputs[0], image_of({window.y.output, window.x.output, filter.channels()}));
    layer.tail.append(clamping(output_range(graph_.output(op), op.activation)));
    layer.filter = std::move(filter);
    add(std::move(layer));
  }

  Access repeat_channels(const Access& image, int times) {
    const Shape shape{image.height, static_cast<int>(image.row_elements()), times};
    reference::StridedView from = dense_view({shape[0], shape[1], 1});
    from.strides[reference::kMaxRank - 1] = 0;
    return add_copy({extents_of(shape), from, dense_view(shape)}, image,
                    image_of({image.height, image.width, image.channels * times}));
  }

  void lower(form::Add, const Op& op) {
    nn::Combination combination{};
    combination.add = add_parameters(graph_, op);
    lower_combination(combination, op);
  }

  void lower(form::Mul, const Op& op) {
    nn::Combination combination{};
    combination.kind = nn::Combination::Kind::kMul;
    combination.mul = mul_parameters(graph_, op);
    lower_combination(combination, op);
  }

  void lower_combination(nn::Combination combination, const Op& op) {
    const Shape& shape = graph_.output(op).shape;
    const reference::Broadcast walk = broadcast(graph_, op);
    const auto operand = [&](int i) {
      if (graph_.input(op, i).elements() == graph_.output(op).elements()) {
        return read(op.inputs[i], image_of(shape));
      }
      return add_copy({walk.extents, i == 0 ? walk.a : walk.b, dense_view(shape)},
                      read(op.inputs[i]), image_of(shape));
    };

    // If one operand is a single constant, the result is a table of the other.
    const auto is_number = [&](int i) { return graph_.input(op, i).data.size() == 1; };
    const int first = is_number(0) ? 1 : 0;
    if (first == 1) combination = swapped(combination);
    LoweredLayer layer{.kind = kMap, .input = operand(first)};
    if (is_number(1 - first)) {
      const int8_t number = graph_.input(op, 1 - first).values<int8_t>()[0];
      layer.tail.append(tabulate([&](int8_t x) { return combine(combination, x, number); }));
    } else {
      layer.operand = operand(1);
      layer.tail.combination = combination;
    }
    layer.output = write(op.outputs[0]);
    add(std::move(layer));
  }

  using PoolKind = nn::PoolParameters::Kind;
  void lower(form::MaxPool, const Op& op) { lower_pool(PoolKind::kMax, op); }
  void lower(form::AveragePool, const Op& op) { lower_pool(PoolKind::kAverage, op); }

  void lower_pool(PoolKind kind, const Op& op) {
    const auto [window, range] = pool_parameters(graph_, op);
    LoweredLayer& layer = add(kPool, op, bytes_of(nn::PoolParameters{kind, window, range, 0, {}}));
    layer.reads = window_rows(window.y);
    if (kind == PoolKind::kMax) layer.tail.append(clamping(range));
  }

  // As an image, the input is [kept, reduced, kept]. Scattered dimensions are first brought
  // together.
  void lower(form::Mean, const Op& op) {
    const reference::MeanParameters mean = mean_parameters(graph_, op);
    const Shape& shape = graph_.input(op).shape;
    const std::vector<bool> reduced = mean_axes(graph_, op);
    Shape groups{1, 1, 1};
    size_t group = 0;
    for (size_t d = 0; d < shape.size() && group < groups.size(); ++d) {
      if (shape[d] > 1 && reduced[d] != (group == 1)) ++group;
      if (group < groups.size()) groups[group] *= shape[d];
    }
    Access input = read(op.inputs[0], image_of(groups));
    if (group == groups.size() || groups[0] > UINT16_MAX) {
      input = add_copy(reduced_first(mean), read(op.inputs[0]),
                       image_of({mean.reduced.elements(), mean.kept.elements()}));
    }
    const reference::Window window{{input.height, input.height, 1, 1, 1, 0},
                                   {input.width, 1, input.width, 1, 1, 0},
                                   input.channels,
                                   input.channels};
    add({.kind = kPool,
         .input = input,
         .output = write(op.outputs[0], image_of({input.height, 1, input.channels})),
         .parameters = bytes_of(nn::PoolParameters{PoolKind::kMean, window, mean.output,
                                                   -mean.sum_of_zero_points, mean.to_output})});
  }

  void lower(form::ResizeNearest, const Op& op) {
    const reference::ResizeParameters resize = resize_parameters(graph_, op);
    LoweredLayer& layer = add(kResize, op, bytes_of(resize));
    for (int y = 0; y < resize.y.output; ++y)
      layer.reads[y] = {resize.y.source(y), resize.y.source(y) + 1};
  }

  void lower(form::Softmax, const Op& op) {
    const reference::SoftmaxParameters parameters = softmax_parameters(graph_, op);
    LoweredLayer& layer = add(kSoftmax, op);
    for (int below = 0; below < 256; ++below) {
      if (layer.input.channels == 2) {
        std::array<int8_t, 2> pair{INT8_MAX, static_cast<int8_t>(INT8_MAX - below)};
        softmax(parameters, pair.data(), 2, pair.data());
        append(layer.kernel.weights, pair);
      } else {
        append(layer.kernel.weights, softmax_exponential(parameters, below));
      }
    }
  }

  const Graph& graph_;
  Program program_;
  std::vector<int> storage_of_;      // by tensor
  std::vector<const Op*> producer_;  // by tensor
  std::vector<int> ops_;             // the operators that the next layer stands for
};

}  // namespace

Program lower(const Graph& graph, bool stream_input) { return Lowering(graph).run(stream_input); }

}  // namespace ocelli::compiler
