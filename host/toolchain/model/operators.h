// The table of supported operators. A row holds all that the reader, the writer, validation, the
// reference interpreter and the compiler know of one. The rows are in operators/.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "host/toolchain/model/builtin.h"
#include "host/toolchain/model/geometry.h"
#include "host/toolchain/model/tflite_generated.h"

namespace ocelli {

template <typename Result>
using OpFunction = std::function<Result(const Graph&, const Op&)>;

// What an operator computes. The reference interpreter and the compiler have one case for each
// form, and neither compiles without it.
namespace form {

// A function of one 8-bit element, which becomes a table.
struct Unary {
  using Function = std::function<int32_t(int32_t)>;
  OpFunction<Function> function;
};

struct Copy {
  int from, to;  // positions in Op::inputs and Op::outputs
  reference::CopyParameters parameters;
};

// Moves elements, and changes none.
struct Copies {
  OpFunction<std::vector<Copy>> parts;
  OpFunction<int8_t> fill{};  // for the elements that no part writes, if there are any
};

struct Quantize {
  Unary from_8_bit;  // the other case is from float32
};
struct Dequantize {};
struct Filter {};  // convolutions and fully connected layers
struct Add {};
struct Mul {};
struct MaxPool {};
struct AveragePool {};
struct Mean {};
struct ResizeNearest {};
struct Softmax {};

using Any = std::variant<Unary, Copies, Quantize, Dequantize, Filter, Add, Mul, MaxPool,
                         AveragePool, Mean, ResizeNearest, Softmax>;

}  // namespace form

enum class Operand {
  kComputed,  // int8
  kEither,    // int8, computed or constant
  kEdge,      // computed, and of any type that a model's inputs and outputs may have
  kConstant,  // int8
  kIntegers,  // constant int32
};

struct Operands {
  std::vector<Operand> inputs;
  bool last_is_optional = false, last_repeats = false;
  Operand output = Operand::kComputed;
};

// What a file repeats of the output's shape, as a last operand that graphs leave out.
enum class SizeOperand { kNone, kShape, kHeightAndWidth };

// An operator's options in a file. Both functions are empty if it has none.
struct OptionsTable {
  using Written = std::pair<schema::Options, flatbuffers::Offset<void>>;
  std::function<void(const schema::Operator&, const Graph&, Op&)> read{};
  std::function<Written(flatbuffers::FlatBufferBuilder&, const Graph&, const Op&)> write{};
};

// Leaving out a field that has no initialiser here is a compile error.
struct OpTraits {
  OpKind kind{};
  Builtin builtin;
  OpFunction<int> version;  // the lowest that covers it, as TensorFlow's converter numbers them
  Operands operands;
  // One for each output. Throws if shapes, options or constant operands do not go together.
  OpFunction<std::vector<Shape>> shapes;
  form::Any form;
  OpFunction<void> check{};  // throws if its scales cannot be worked with
  std::optional<Quantization> fixed_output{};
  SizeOperand size_operand = SizeOperand::kNone;
  OptionsTable options{};
};

std::span<const OpTraits> all_operators();
inline const OpTraits& traits(OpKind kind) { return all_operators()[static_cast<int>(kind)]; }

}  // namespace ocelli
