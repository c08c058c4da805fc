// Turns the bytes of an ESP32-S3 instruction into its operation and operands.
#pragma once

#include <array>
#include <cstdint>

#include "boards/xtensa/instructions.h"

namespace ocelli::xtensa {

#define OCELLI_ROW(id, ...) id,
enum class Opcode : uint8_t {
  kUnknown,
  OCELLI_XTENSA_BASE(OCELLI_ROW) OCELLI_XTENSA_OPTIONS(OCELLI_ROW) OCELLI_XTENSA_VECTOR(OCELLI_ROW)
};
#undef OCELLI_ROW

struct Instruction {
  Opcode opcode = Opcode::kUnknown;
  uint8_t bytes = 0;
  std::array<int32_t, 7> operands{};  // the values of its fields, in the assembler's order
};

// `word` is the four bytes from the instruction's first on.
Instruction decode(uint32_t word);

}  // namespace ocelli::xtensa
