#include "host/toolchain/emulator/xtensa/decoder.h"

#include <cstddef>
#include <vector>

namespace ocelli::xtensa {
namespace {

struct Field {
  bool is_signed;
  int scale;
  std::array<int, 10> pieces;  // positions and widths, in turn

  uint32_t mask() const {
    uint32_t bits = 0;
    for (size_t i = 0; i < pieces.size(); i += 2) bits |= ((1U << pieces[i + 1]) - 1) << pieces[i];
    return bits;
  }

  int32_t value_in(uint32_t word) const {
    int32_t value = 0, width = 0;
    for (size_t i = 0; i < pieces.size(); width += pieces[i + 1], i += 2) {
      value |= static_cast<int32_t>(word >> pieces[i] & ((1U << pieces[i + 1]) - 1)) << width;
    }
    if (is_signed && value >> (width - 1) != 0) value -= 1 << width;
    return value * scale;
  }
};

struct Encoding {
  Opcode opcode;
  uint32_t word;
  std::vector<Field> fields;
};

const std::vector<Encoding>& encodings() {
#define OCELLI_FIELD(name, is_signed, scale, ...) \
  constexpr Field name{(is_signed) != 0, scale, {__VA_ARGS__}};
  OCELLI_XTENSA_FIELDS(OCELLI_FIELD)
#define OCELLI_ROW(id, mnemonic, word, ...) {Opcode::id, word, {__VA_ARGS__}},
  static const std::vector<Encoding> all{OCELLI_XTENSA_BASE(OCELLI_ROW) OCELLI_XTENSA_OPTIONS(
      OCELLI_ROW) OCELLI_XTENSA_VECTOR(OCELLI_ROW)};
  return all;
}

}  // namespace

Instruction decode(uint32_t word) {
  const uint32_t format = word & 15;
  Instruction decoded{.bytes = static_cast<uint8_t>(format < 8 ? 3 : format < 14 ? 2 : 4)};
  word &= UINT32_MAX >> (32 - 8 * decoded.bytes);
  for (const Encoding& encoding : encodings()) {
    if ((word & encoding.word) != encoding.word) continue;
    uint32_t fixed = word;
    for (const Field& field : encoding.fields) fixed &= ~field.mask();
    if (fixed != encoding.word) continue;
    decoded.opcode = encoding.opcode;
    for (size_t i = 0; i < encoding.fields.size(); ++i) {
      decoded.operands[i] = encoding.fields[i].value_in(word);
    }
    break;
  }
  return decoded;
}

}  // namespace ocelli::xtensa
