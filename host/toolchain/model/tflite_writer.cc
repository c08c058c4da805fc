#include <algorithm>

#include "host/toolchain/model/builder.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/tflite.h"
#include "host/toolchain/model/tflite_generated.h"
#include "host/toolchain/model/validate.h"

namespace ocelli {
namespace {

using flatbuffers::Offset;
using enum OpKind;

// Adds the operands that files must have and graphs leave out. LiteRT insists on a bias.
Graph with_all_operands(Graph graph) {
  for (Op& op : graph.ops) {
    const Shape shape = graph.output(op).shape;
    if (op.kind == kReshape && !shape.empty()) {
      graph.tensors.push_back(integer_tensor(shape));
    } else if (op.kind == kResizeNearest) {
      graph.tensors.push_back(integer_tensor({shape[1], shape[2]}));
    } else if (has_weights(op.kind) && op.inputs.size() == 2) {
      graph.tensors.push_back(
          bias_tensor(Shape(shape.back()), graph.input(op), graph.input(op, 1)));
    } else {
      continue;
    }
    graph.tensors.back().name = graph.output(op).name + "/operand";
    op.inputs.push_back(graph.tensors.size() - 1);
  }
  return graph;
}

// The lowest version that covers what `op` asks for, as TensorFlow's converter numbers them.
int version(const Graph& graph, const Op& op) {
  const Tensor& input = graph.input(op);
  const bool high_rank = input.shape.size() > 4;
  if (op.kind == kFullyConnected && graph.input(op, 1).scales.size() > 1) return 12;
  if (op.kind == kFullyConnected && op.keep_dims) return 5;
  if (op.kind == kTranspose && input.shape.size() > 5) return 6;
  if (high_rank && (op.kind == kPad || op.kind == kTranspose || op.kind == kStridedSlice)) return 4;
  if (op.kind == kResizeNearest && (op.align_corners || op.half_pixel_centres)) return 3;
  if (op.kind == kMul && input.scale() * graph.input(op, 1).scale() >= graph.output(op).scale()) {
    return 3;
  }
  if (op.kind == kDequantize && input.type == ElementType::kUint8) return 1;
  return traits(op.kind).int8_version;
}

schema::Type file_type(ElementType type) {
  using enum schema::Type;
  constexpr schema::Type kTypes[] = {Int8, Uint8, Int32, Float32};
  return kTypes[static_cast<int>(type)];
}

class Writer {
 public:
  explicit Writer(const Graph& graph) : graph_(graph) {}

  std::vector<uint8_t> write() {
    buffers_.push_back(schema::CreateBuffer(file_));  // buffer 0 stands for no data
    std::vector<int> dimensions(graph_.tensors.size());
    std::vector<Offset<schema::Operator>> ops;
    for (const Op& op : graph_.ops) {
      if (op.kind == kDepthwiseConv) dimensions[op.inputs[1]] = 3;
      const auto [kind, table] = options(op);
      ops.push_back(schema::CreateOperatorDirect(file_, code_index(op), &op.inputs, &op.outputs,
                                                 kind, table));
    }
    std::vector<Offset<schema::Tensor>> tensors;
    tensors.reserve(dimensions.size());
    for (size_t i = 0; i < dimensions.size(); ++i)
      tensors.push_back(tensor(graph_.tensors[i], dimensions[i]));
    std::vector<Offset<schema::Metadata>> metadata;
    metadata.reserve(graph_.metadata.size());
    for (const auto& [name, value] : graph_.metadata) {
      const uint32_t data = buffer({reinterpret_cast<const uint8_t*>(value.data()), value.size()});
      metadata.push_back(schema::CreateMetadata(file_, file_.CreateString(name), data));
    }
    const std::vector subgraphs{schema::CreateSubgraphDirect(file_, &tensors, &graph_.inputs,
                                                             &graph_.outputs, &ops, "main")};
    schema::FinishModelBuffer(file_, schema::CreateModelDirect(file_, 3, &codes_, &subgraphs,
                                                               "Ocelli", &buffers_, &metadata));
    return {file_.GetBufferPointer(), file_.GetBufferPointer() + file_.GetSize()};
  }

 private:
  uint32_t buffer(std::span<const uint8_t> bytes) {
    if (bytes.empty()) return 0;
    file_.ForceVectorAlignment(bytes.size(), 1, 16);  // other runtimes use weights in place
    buffers_.push_back(schema::CreateBuffer(file_, file_.CreateVector(bytes.data(), bytes.size())));
    return buffers_.size() - 1;
  }

  Offset<schema::Tensor> tensor(const Tensor& source, int quantised_dimension) {
    Offset<schema::Quantization> quantization;
    if (!source.scales.empty()) {
      const std::vector<int64_t> zero_points(source.scales.size(), source.zero_point);
      quantization = schema::CreateQuantizationDirect(file_, &source.scales, &zero_points, 0,
                                                      quantised_dimension);
    }
    return schema::CreateTensorDirect(file_, &source.shape, file_type(source.type),
                                      buffer(source.data), source.name.c_str(), quantization);
  }

  uint32_t code_index(const Op& op) {
    const int code =
        op.kind == kPad && op.inputs.size() > 2 ? kPadWithValueCode : traits(op.kind).builtin_code;
    const auto [place, is_new] =
        code_indices_.try_emplace({code, version(graph_, op)}, codes_.size());
    if (is_new)
      codes_.push_back(schema::CreateOperatorCode(file_, code, 0, version(graph_, op), code));
    return place->second;
  }

  using Options = std::pair<schema::Options, Offset<void>>;

  template <typename Table>
  static Options tagged(Offset<Table> table) {
    // A copy, as the pair would take a reference to a constant that has no definition.
    return {schema::Options{schema::OptionsTraits<Table>::enum_value}, table.Union()};
  }

  Options options(const Op& op) {
    using namespace schema;
    const auto padding = static_cast<int8_t>(op.padding);
    const auto activation = static_cast<int8_t>(op.activation);
    switch (op.kind) {
      case kConv:
        return tagged(CreateConvOptions(file_, padding, op.stride_x, op.stride_y, activation,
                                        op.dilation_x, op.dilation_y));
      case kDepthwiseConv:
        return tagged(CreateDepthwiseOptions(file_, padding, op.stride_x, op.stride_y,
                                             graph_.output(op).shape[3] / graph_.input(op).shape[3],
                                             activation, op.dilation_x, op.dilation_y));
      case kMaxPool:
      case kAveragePool:
        return tagged(CreatePoolOptions(file_, padding, op.stride_x, op.stride_y, op.filter_width,
                                        op.filter_height, activation));
      case kFullyConnected:
        return tagged(CreateFullyConnectedOptions(file_, activation, 0, op.keep_dims));
      case kAdd:
        return tagged(CreateAddOptions(file_, activation));
      case kMul:
        return tagged(CreateMulOptions(file_, activation));
      case kConcatenation:
        return tagged(CreateConcatenationOptions(file_, op.axis));
      case kSplit:
        return tagged(CreateSplitOptions(file_, op.outputs.size()));
      case kStridedSlice:
        return tagged(CreateSliceOptions(file_, op.begin_mask, op.end_mask, 0, 0, op.shrink_mask));
      case kSpaceToDepth:
        return tagged(CreateSpaceToDepthOptions(file_, op.block_size));
      case kResizeNearest:
        return tagged(CreateResizeOptions(file_, op.align_corners, op.half_pixel_centres));
      case kMean:
        return tagged(CreateMeanOptions(file_, op.keep_dims));
      case kLeakyRelu:
        return tagged(CreateLeakyReluOptions(file_, op.alpha));
      case kSoftmax:
        return tagged(CreateSoftmaxOptions(file_, op.beta));
      default:
        return {};
    }
  }

  const Graph& graph_;
  flatbuffers::FlatBufferBuilder file_;
  std::vector<Offset<schema::Buffer>> buffers_;
  std::vector<Offset<schema::OperatorCode>> codes_;
  std::map<std::pair<int, int>, uint32_t> code_indices_;  // by code and version
};

}  // namespace

std::vector<uint8_t> write_tflite(const Graph& graph) {
  validate(graph);
  return Writer(with_all_operands(graph)).write();
}

}  // namespace ocelli
