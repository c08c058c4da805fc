// The table of supported operators: what TensorFlow Lite calls them, and what operands they take.
#pragma once

#include <span>
#include <string_view>

#include "host/toolchain/model/graph.h"

namespace ocelli {

struct OpTraits {
  OpKind kind;
  int builtin_code;  // in TensorFlow Lite's schema
  int int8_version;  // the first version of the operator that takes int8
  // One letter an operand; capitals are optional, and a final '*' repeats the letter before it.
  //   a  computed int8     e  int8, computed or constant    x  computed, of any edge type
  //   w  constant int8     i  constant int32
  std::string_view operands;
};

// PAD with a value is a separate operator in the file.
constexpr int kPadWithValueCode = 60;

std::span<const OpTraits> all_operators();
inline const OpTraits& traits(OpKind kind) { return all_operators()[static_cast<int>(kind)]; }

// The name of any of TensorFlow Lite's operators, supported or not. Empty for very recent ones.
std::string_view builtin_name(int code);

}  // namespace ocelli
