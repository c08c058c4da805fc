#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>

#include "host/base/error.h"
#include "host/toolchain/model/operators.h"
#include "host/toolchain/model/tflite.h"
#include "host/toolchain/model/validate.h"

namespace ocelli {
namespace {

template <typename T>
size_t size_of(const flatbuffers::Vector<T>* list) {
  return list ? list->size() : 0;
}

template <typename T>
const T& entry(const flatbuffers::Vector<flatbuffers::Offset<T>>* list, int64_t index,
               const char* what) {
  if (index < 0 || index >= static_cast<int64_t>(size_of(list))) {
    throw Error("{} {} does not exist; the file is corrupt", what, index);
  }
  return *list->Get(index);
}

// Names end up in messages, so they are kept short and free of control characters.
std::string printable(const flatbuffers::String* text) {
  std::string name = text ? std::string(text->c_str(), std::min(text->size(), 256U)) : "";
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return name;
}

ElementType element_type(schema::Type type, const std::string& tensor_name) {
  switch (type) {
    case schema::Type::Int8:
      return ElementType::kInt8;
    case schema::Type::Uint8:
      return ElementType::kUint8;
    case schema::Type::Int32:
      return ElementType::kInt32;
    case schema::Type::Float32:
      return ElementType::kFloat32;
    default:
      const std::string_view name = schema::EnumNameType(type);
      throw Error("tensor '{}' has type {}; convert the model with full int8 quantisation",
                  tensor_name, name.empty() ? std::to_string(static_cast<int>(type)) : name);
  }
}

int builtin_code(const schema::OperatorCode& code) {
  return std::max<int>(code.narrow_code(), code.code());
}

std::optional<OpKind> op_kind(int code) {
  if (code == kPadWithValue.code) return OpKind::kPad;
  for (const OpTraits& op : all_operators()) {
    if (op.builtin.code == code) return op.kind;
  }
  return {};
}

class Reader {
 public:
  Reader(std::span<const uint8_t> file, const schema::Model& model)
      : file_(file), model_(model), subgraph_(entry(model.subgraphs(), 0, "subgraph")) {}

  Graph read() {
    if (size_of(subgraph_.operators()) > kMaxOperators) {
      throw Error("the model has more than {} operators", kMaxOperators);
    }
    refuse_unsupported_operators();
    for (const int input : copy(subgraph_.inputs())) graph_.inputs.push_back(tensor(input));
    for (size_t i = 0; i < size_of(subgraph_.operators()); ++i) {
      const schema::Operator& source = *subgraph_.operators()->Get(i);
      const OpKind kind = op_kind(builtin_code(code_of(source))).value_or(OpKind{});
      try {
        graph_.ops.push_back(read_op(source, kind));
      } catch (const Error& error) {
        throw Error("operator {} ({}): {}", i, op_name(kind), error.what());
      }
    }
    for (const int output : copy(subgraph_.outputs())) graph_.outputs.push_back(tensor(output));
    for (size_t i = 0; i < size_of(model_.metadata()); ++i) {
      const schema::Metadata& item = *model_.metadata()->Get(i);
      const std::vector<char> name = copy(item.name());
      const std::vector<uint8_t> value = buffer(item.buffer());
      graph_.metadata[{name.begin(), name.end()}].assign(value.begin(), value.end());
    }
    return std::move(graph_);
  }

 private:
  // Many tables can point at one list, so a small file could otherwise ask for any memory or time.
  template <typename T>
  std::vector<T> copy(const void* data, size_t count) {
    copied_bytes_ += count * sizeof(T);
    if (copied_bytes_ > 64 * file_.size() || copied_bytes_ > kMaxGraphBytes) {
      throw Error("the file refers to the same data too often; it is corrupt");
    }
    std::vector<T> values(count);
    if (count > 0) std::memcpy(values.data(), data, count * sizeof(T));
    return values;
  }

  template <typename T>
  std::vector<T> copy(const flatbuffers::Vector<T>* list) {
    return copy<T>(list ? list->Data() : nullptr, size_of(list));
  }

  std::vector<uint8_t> buffer(uint32_t index) {
    if (index == 0 && size_of(model_.buffers()) == 0) return {};
    const schema::Buffer& source = entry(model_.buffers(), index, "buffer");
    if (source.offset() <= 1) return copy(source.data());
    if (source.offset() > file_.size() || source.size() > file_.size() - source.offset()) {
      throw Error("buffer {} lies past the end of the file, which is truncated", index);
    }
    return copy<uint8_t>(file_.data() + source.offset(), source.size());
  }

  const schema::OperatorCode& code_of(const schema::Operator& op) const {
    return entry(model_.codes(), op.code_index(), "operator code");
  }

  // Names them all at once, so that the user need export the model only once more.
  void refuse_unsupported_operators() const {
    std::set<std::string> names;
    for (size_t i = 0; i < size_of(subgraph_.operators()); ++i) {
      const schema::OperatorCode& code = code_of(*subgraph_.operators()->Get(i));
      if (op_kind(builtin_code(code))) continue;
      std::string name = code.custom_name() ? printable(code.custom_name()) : "";
      if (name.empty()) name = builtin_name(builtin_code(code));
      names.insert(name.empty() ? fmt::format("builtin {}", builtin_code(code)) : name);
    }
    if (names.empty()) return;
    throw Error(
        "unsupported operator{} {}; export the model without {} (post-processing can be "
        "left out). docs/reference/models.md lists the supported operators",
        names.size() > 1 ? "s" : "", fmt::join(names, ", "), names.size() > 1 ? "them" : "it");
  }

  void read_quantization(const schema::Quantization& source, Tensor& tensor) {
    tensor.scales = copy(source.scales());
    const std::vector<int64_t> zero_points = copy(source.zero_points());
    if (source.custom_kind() != 0 ||
        std::ranges::adjacent_find(zero_points, std::not_equal_to()) != zero_points.end()) {
      throw Error(
          "tensor '{}' has custom quantisation, or several zero points; quantise weights "
          "symmetrically and activations per tensor",
          tensor.name);
    }
    if (zero_points.empty()) return;
    tensor.zero_point = std::clamp<int64_t>(zero_points[0], INT32_MIN, INT32_MAX);
  }

  // The graph's index for a tensor of the file, which is read on first use.
  int tensor(int index) {
    const auto [place, is_new] = indices_.try_emplace(index, graph_.tensors.size());
    if (!is_new) return place->second;
    const schema::Tensor& source = entry(subgraph_.tensors(), index, "tensor");
    std::string name = printable(source.name());
    name = name.substr(0, name.find(';'));  // the converter appends the names of all it has fused
    if (name.empty()) name = std::to_string(index);
    Tensor tensor{.name = name,
                  .type = element_type(source.type(), name),
                  .shape = copy(source.shape()),
                  .data = buffer(source.buffer())};
    if (source.is_variable() || source.sparsity()) {
      throw Error("tensor '{}' is {}, which is not supported", tensor.name,
                  source.is_variable() ? "a variable" : "sparse");
    }
    if (source.quantization() && tensor.type != ElementType::kFloat32) {
      read_quantization(*source.quantization(), tensor);
    }
    graph_.tensors.push_back(std::move(tensor));
    return place->second;
  }

  // Biases are not checked: some published models name a dimension that theirs do not have.
  void check_quantised_dimension(int index, OpKind kind) const {
    const schema::Quantization* weights =
        entry(subgraph_.tensors(), index, "tensor").quantization();
    const int channels = kind == OpKind::kDepthwiseConv ? 3 : 0;
    if (weights && size_of(weights->scales()) > 1 && weights->dimension() != channels) {
      throw Error("its weights are quantised along dimension {}, not {}", weights->dimension(),
                  channels);
    }
  }

  void check_size(int index, const Shape& shape) {
    const std::vector<uint8_t> bytes = buffer(entry(subgraph_.tensors(), index, "tensor").buffer());
    if (shape.size() != 4 || bytes.size() != 8 || std::memcmp(bytes.data(), &shape[1], 8) != 0) {
      throw Error(
          "its size must be a constant that matches its output; export the model with fixed "
          "shapes");
    }
  }

  Op read_op(const schema::Operator& source, OpKind kind) {
    Op op{.kind = kind};
    const OpTraits& row = traits(kind);
    std::vector<int> inputs = copy(source.inputs());
    while (!inputs.empty() && inputs.back() == -1) inputs.pop_back();
    const bool has_size = row.size_operand != SizeOperand::kNone && inputs.size() == 2;
    for (size_t i = 0; i < inputs.size() - has_size; ++i) op.inputs.push_back(tensor(inputs[i]));
    for (const int output : copy(source.outputs())) op.outputs.push_back(tensor(output));
    if (row.options.read) row.options.read(source, graph_, op);

    if (has_size && row.size_operand == SizeOperand::kHeightAndWidth && !op.outputs.empty()) {
      check_size(inputs[1], graph_.output(op).shape);
    }
    if (has_weights(kind) && inputs.size() > 1) check_quantised_dimension(inputs[1], kind);
    return op;
  }

  std::span<const uint8_t> file_;
  const schema::Model& model_;
  const schema::Subgraph& subgraph_;
  Graph graph_;
  std::map<int, int> indices_;
  size_t copied_bytes_ = 0;
};

}  // namespace

Graph read_tflite(std::span<const uint8_t> bytes) {
  if (bytes.size() < 8 || !schema::ModelBufferHasIdentifier(bytes.data())) {
    throw Error("not a .tflite file: it lacks the mark TFL3; convert the model to int8 TFLite");
  }
  if (bytes.size() > kMaxModelBytes)
    throw Error("larger than the limit of {} MiB", kMaxModelBytes >> 20);
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!schema::VerifyModelBuffer(verifier)) {
    throw Error("the .tflite file is truncated or corrupt; copy or export it again");
  }
  const schema::Model& model = *schema::GetModel(bytes.data());
  if (model.version() != 3)
    throw Error("schema version {} is not supported, only 3", model.version());
  Graph graph = Reader(bytes, model).read();
  validate(graph);
  return graph;
}

}  // namespace ocelli
