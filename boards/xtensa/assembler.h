// Teaches Debian's assembler, which is for the ESP8266, the instructions of the ESP32-S3. The build
// includes this first in every source. Espressif's own assembler needs none of it.
//
// An operand must have no spaces in it.
#pragma once

#include "boards/xtensa/instructions.h"

#define OCELLI_FIELD_MACRO(name, is_signed, scale, ...) \
  ".macro ocelli_field_" #name                          \
  " value\n"                                            \
  "  ocelli_check (\\value)%" #scale                    \
  "\n"                                                  \
  "  ocelli_place " #is_signed ", (\\value)/" #scale ", " #__VA_ARGS__ "\n.endm\n"
#define OCELLI_INSTRUCTION_MACRO(id, mnemonic, word, ...) \
  ".macro " mnemonic                                      \
  " a=0, b=0, c=0, d=0, e=0\n"                            \
  "  ocelli_encode " #word ", \\a, \\b, \\c, \\d, \\e, " #__VA_ARGS__ "\n.endm\n"

asm(R"(
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .set a\n, \n
    .set f\n, \n
    .set q\n, \n
  .endr

  .macro ocelli_check left_over
    .if \left_over
      .error "an operand does not fit its field"
    .endif
  .endm

  .macro ocelli_place signed, value, position, width, more:vararg
    .set .Lword, .Lword | ((\value) & ((1 << \width) - 1)) << \position
    .ifnb \more
      ocelli_place \signed, (((\value)&-(1<<\width))/(1<<\width)), \more
    .else
      ocelli_check ((\value)+((\signed<<\width)/2))>>\width
    .endif
  .endm

  .macro ocelli_encode word, a, b, c, d, e, fa, fb=none, fc=none, fd=none, fe=none
    .set .Lword, \word
    ocelli_field_\fa \a
    ocelli_field_\fb \b
    ocelli_field_\fc \c
    ocelli_field_\fd \d
    ocelli_field_\fe \e
    .byte .Lword & 255, (.Lword >> 8) & 255, (.Lword >> 16) & 255
    .if (\word & 15) >= 14
      .byte (.Lword >> 24) & 255
    .endif
  .endm

  .macro loop count, end
    .byte 0x76, 0x80 | \count, \end - . - 2
  .endm
  .macro loopnez count, end
    .byte 0x76, 0x90 | \count, \end - . - 2
  .endm
)" OCELLI_XTENSA_FIELDS(OCELLI_FIELD_MACRO) OCELLI_XTENSA_OPTIONS(OCELLI_INSTRUCTION_MACRO)
        OCELLI_XTENSA_VECTOR(OCELLI_INSTRUCTION_MACRO));
